"""RTMPose through rtmlib: YOLOX finds the people, and RTMPose their joints."""

import io
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.adapters import PoseFrame, from_rtmlib
from gait_sdk.engines.onnx_session import CUDA, import_onnxruntime
from gait_sdk.errors import GaitError, InputError

_MODE = "balanced"  # rtmlib's default: YOLOX-m and RTMPose-m
_LAYOUT = "one yolox*.onnx and one rtmpose*.onnx, or their makers' archives unpacked"


class RTMPose:
    name = "rtmpose"

    def __init__(self, weights: Path | None = None) -> None:
        """Without a folder of `weights`, rtmlib downloads them from their makers once."""
        runtime = import_onnxruntime()  # before rtmlib imports it with its telemetry on
        try:
            import rtmlib
        except ImportError as error:
            cause = 'needs its extra: pip install ".[video]"' if error.name == "rtmlib" else f"cannot load: {error}"
            raise GaitError(f"the rtmpose estimator {cause}") from error
        device = "cuda" if CUDA in runtime.get_available_providers() else "cpu"
        if weights is None:
            detector, poser = (_download(rtmlib.Body.MODE[_MODE][part]) for part in ("det", "pose"))
        else:
            detector, poser = (_find(weights, prefix) for prefix in ("yolox", "rtmpose"))
        self._detector, self._poser = _load(rtmlib.YOLOX, detector, device), _load(rtmlib.RTMPose, poser, device)
        self._detector.model_input_size = _input_size(self._detector, default=(640, 640))
        self._poser.model_input_size = _input_size(self._poser, default=(256, 192))[::-1]  # this one is width first

    def __call__(self, picture: np.ndarray) -> PoseFrame:
        bgr = np.ascontiguousarray(picture[..., ::-1])
        boxes = self._detector(bgr)
        # Given no box, rtmlib would draw a figure on the whole picture.
        return from_rtmlib(*self._poser(bgr, bboxes=boxes)) if len(boxes) else from_rtmlib([], [])


@lru_cache(maxsize=1)
def load_rtmpose(weights: Path | None) -> RTMPose:
    """It keeps nothing from one picture to the next, so every video and thread can share it."""
    return RTMPose(weights)


def _download(url: str) -> Path:
    from rtmlib.tools.file import download_checkpoint

    try:
        return Path(download_checkpoint(url))
    except Exception as error:  # the network's, the disk's and the archive's share no other base
        raise GaitError(
            f"RTMPose's weights cannot be fetched from {url} ({error}). "
            f"Fetch them elsewhere, and give --estimator rtmpose:FOLDER, with {_LAYOUT}"
        ) from error


def _find(folder: Path, prefix: str) -> Path:
    """The makers' archives hold <prefix>…/end2end.onnx, and rtmlib's cache holds <prefix>….onnx."""
    found = [
        file
        for file in folder.rglob("*.onnx")
        if (file.parent if file.stem == "end2end" else file).name.lower().startswith(prefix)
    ]
    if len(found) != 1:
        raise InputError(f"{folder} holds {len(found)} {prefix} models, and RTMPose's weights are {_LAYOUT}")
    return found[0]


def _load(tool: Any, file: Path, device: str) -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # rtmlib announces each model among our results
            return tool(str(file), backend="onnxruntime", device=device)
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise InputError(f"the weights in {file} cannot be loaded: {error}") from error


def _input_size(tool: Any, default: tuple[int, int]) -> tuple[int, int]:
    height, width = tool.session.get_inputs()[0].shape[-2:]
    return (height, width) if isinstance(height, int) and isinstance(width, int) else default
