"""Opening an ONNX Runtime session that sends nothing, reads one file, and runs where it was asked to."""

import os
import platform
import re
from pathlib import Path
from types import ModuleType
from typing import Any

from gait_sdk.errors import GaitError
from gait_sdk.model.checksum import is_damaged

CUDA = "CUDAExecutionProvider"
MAX_MODEL_BYTES = 2**31  # protobuf's own limit
CPU_LISTS = Path("/sys/devices/system/cpu")
OFFLINE_CORES_SINCE = (1, 27)  # the first ONNX Runtime that survives them on Arm

# A tensor kept in another file names it under this key, after the last byte of the key's length. ONNX Runtime's own
# restrictions on such paths differ between releases.
_EXTERNAL_DATA = (b"\x08location", b"\x00location")


def import_onnxruntime() -> ModuleType:
    """The only way that this project imports ONNX Runtime, which otherwise uploads telemetry as it starts."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    _refuse_offline_cores()
    try:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for programs that imported it before us
    except (ImportError, AttributeError) as error:
        raise GaitError(f"ONNX Runtime is missing or broken ({error}): run `gait doctor`") from error
    return onnxruntime


def _refuse_offline_cores() -> None:
    """Older releases overrun their table of cores as they load, which ends the process with no exception."""
    if platform.machine() != "aarch64":
        return
    try:
        present, online = ((CPU_LISTS / name).read_text().strip() for name in ("present", "online"))
    except OSError:
        return
    if present == online:
        return
    from gait_sdk.engines.packages import RUNTIMES, installed_packages  # slow to import, and rarely needed

    for name, version in installed_packages().items():
        if name in RUNTIMES and tuple(map(int, re.findall(r"\d+", version)[:2])) < OFFLINE_CORES_SINCE:
            raise GaitError(
                f"{name} {version} crashes on Arm while cores are offline, and of cores {present} only {online} are "
                "online. Choose a power mode that uses all of them (on a Jetson, with `sudo nvpmodel -m MODE`), or "
                f"install ONNX Runtime {'.'.join(map(str, OFFLINE_CORES_SINCE))} or later, which needs Python 3.11"
            )


def open_session(path: Path, gpu: int | None) -> Any:
    """A session that computes on its caller's thread, and owns none: idle it costs nothing, and it survives a fork."""
    model = _read(path)
    ort = import_onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # failures arrive as exceptions
    providers = ["CPUExecutionProvider"] if gpu is None else [_cuda_provider(ort, gpu)]
    try:
        session = ort.InferenceSession(model, options, providers=providers, enable_fallback=False)
    except Exception as error:  # ONNX Runtime's errors share no other base
        if gpu is not None:
            open_session(path, None)  # raises if the file is to blame
            raise _no_cuda(gpu, str(error)) from error
        raise GaitError(f"the model {path} is damaged, or is not an ONNX model: {error}") from error
    session.disable_fallback()  # 1.20 ignores the argument, and would move to the CPU after a failed run
    if gpu is not None and CUDA not in session.get_providers():
        raise _no_cuda(
            gpu, "its CUDA provider did not start. It needs that GPU, its driver, and onnxruntime-gpu[cuda,cudnn]"
        )
    return session


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size >= MAX_MODEL_BYTES:
            raise GaitError(f"the model {path} is larger than an ONNX file can be (2 GB)")
        model = path.read_bytes()
    except OSError as error:
        raise GaitError(f"cannot read the model {path}: {error.strerror or error}") from error
    if is_damaged(model):
        raise GaitError(f"the model {path} is damaged: its checksum does not match. Copy or export it again")
    if any(key in model for key in _EXTERNAL_DATA):
        raise GaitError(f"the model {path} keeps weights in other files: only single-file models are opened")
    return model


def _cuda_provider(ort: ModuleType, gpu: int) -> tuple[str, dict[str, Any]]:
    if CUDA not in ort.get_available_providers():
        raise _no_cuda(gpu, 'this build has no CUDA provider. Uninstall onnxruntime, then install "onnxruntime-gpu"')
    if hasattr(ort, "preload_dlls"):  # from 1.21 on; finds the CUDA libraries that pip installed
        ort.preload_dlls()
    # An exhaustive search for convolution kernels would run again for every new batch size, and TF32's 10-bit
    # mantissa would round coordinates.
    return CUDA, {"device_id": gpu, "cudnn_conv_algo_search": "HEURISTIC", "use_tf32": 0}


def _no_cuda(gpu: int, cause: str) -> GaitError:
    return GaitError(f"ONNX Runtime cannot use the GPU cuda:{gpu}: {cause}. `gait doctor` shows what is installed")
