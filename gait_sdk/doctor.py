"""What is installed, what will be used, and what is wrong."""

import platform
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gait_sdk.engines import PLAN_SUFFIXES
from gait_sdk.engines.onnx_session import import_onnxruntime
from gait_sdk.engines.packages import RUNTIMES, installed_packages
from gait_sdk.engines.tensorrt import library as tensorrt
from gait_sdk.engines.tensorrt.cuda import Driver, Gpu
from gait_sdk.errors import GaitError
from gait_sdk.model.demo_walks import load_demo_walks
from gait_sdk.sdk import GaitSDK

EXTRAS = {
    "onnx": "gait-export needs the `export` extra",
    "torch": "gait-train needs the `train` extra",
    "matplotlib": "plots need the `plot` extra",
    "psycopg": "PostgreSQL galleries need the `postgres` extra",
}


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "absent", "problem"]  # absent: optional, and nothing that is installed depends on it
    detail: str


def examine(model: str | None = None, device: str | None = None) -> list[Finding]:
    """Look at this installation, and embed a walk with `model` on `device`."""
    packages = installed_packages()
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    findings = [Finding("lugan-gait", "ok", f"{packages.get('lugan-gait', 'not installed as a package')}, {system}")]
    findings.append(_onnx_runtime(packages))
    findings.append(_trial("Model", model, device))
    if "onnxruntime-gpu" in packages:
        findings.append(_trial("CUDA provider", None, "cuda"))
    findings.extend(_gpu_stack(packages))
    for name, need in EXTRAS.items():
        findings.append(Finding(name, "ok", packages[name]) if name in packages else Finding(name, "absent", need))
    return findings


def _onnx_runtime(packages: dict[str, str]) -> Finding:
    present = [name for name in RUNTIMES if name in packages]
    repair = f"Run `pip uninstall -y {' '.join(present or RUNTIMES[:1])}`, then install onnxruntime or onnxruntime-gpu"
    if len(present) > 1:
        return Finding("ONNX Runtime", "problem", f"{' and '.join(present)} overwrite each other's files. {repair}")
    try:
        runtime = import_onnxruntime()
    except GaitError as error:
        cause = error.__cause__
        return Finding("ONNX Runtime", "problem", f"it does not load ({cause}). {repair}" if cause else str(error))
    return Finding("ONNX Runtime", "ok", f"{(present or RUNTIMES)[0]} {runtime.__version__}")


def _trial(subject: str, model: str | None, device: str | None) -> Finding:
    try:
        with GaitSDK(model, device) as sdk:
            sdk.embed(load_demo_walks()[0].poses)
    except GaitError as error:
        return Finding(subject, "problem", str(error))
    is_plan = model is not None and Path(model).suffix.lower() in PLAN_SUFFIXES
    engine = f"TensorRT on {device or 'cuda:0'}" if is_plan else f"ONNX Runtime on {device or 'cpu'}"
    name = f"{model or 'the bundled model'} ({sdk.info.precision}, fingerprint {sdk.fingerprint})"
    return Finding(subject, "ok", f"{name} embeds a walk with {engine}")


def _gpu_stack(packages: dict[str, str]) -> Iterator[Finding]:
    libraries = tensorrt.installed()
    gpus: list[Gpu] = []
    try:
        driver = Driver()
        gpus, cuda = driver.gpus(), driver.version()
    except GaitError as error:
        if libraries:
            # TensorRT-RTX builds plans without a GPU, so a machine that has only it may be as its owner wants it.
            yield Finding(
                "GPU", "problem" if tensorrt.STANDARD in libraries else "absent", f"plans cannot run: {error}"
            )
        else:
            hint = "nvidia-smi is here; docs/gpu.md has the installs" if shutil.which("nvidia-smi") else "none in use"
            yield Finding("GPU", "absent", hint)
    else:
        yield _driver(cuda, libraries, packages)
        for gpu in gpus:
            detail = "{}, compute capability {}.{}, {:.0f} GB".format(gpu.name, *gpu.capability, gpu.memory / 2**30)
            yield Finding(f"GPU cuda:{gpu.index}", "ok", detail)
    yield _tensorrt(libraries, gpus)


def _driver(cuda: tuple[int, int], libraries: list[str], packages: dict[str, str]) -> Finding:
    try:
        for library in libraries:
            tensorrt.check_driver(library, cuda, packages)
    except GaitError as error:
        return Finding("NVIDIA driver", "problem", str(error))
    return Finding("NVIDIA driver", "ok", "supports CUDA {}.{}".format(*cuda))


def _tensorrt(libraries: list[str], gpus: list[Gpu]) -> Finding:
    if not libraries:
        return Finding("TensorRT", "absent", f"for plans, {tensorrt.INSTALL}")
    try:
        library = tensorrt.choose_library(prefer_rtx=not gpus)
    except GaitError as error:
        return Finding("TensorRT", "problem", str(error))
    if gpus and not any(map(library.is_meant_for, gpus)):
        return Finding("TensorRT", "problem", f"{library.title} does not list the {gpus[0].name}: install `tensorrt`")
    use = "builds and runs plans" if gpus else "builds plans for other machines" if library.is_rtx else "needs a GPU"
    both = " (tensorrt and tensorrt-rtx are both installed)" if len(libraries) > 1 else ""
    return Finding("TensorRT", "ok", f"{library.title} {use}{both}")
