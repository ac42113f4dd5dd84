"""MediaPipe's BlazePose, which finds one person. Its weights are in its wheel."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, metadata
from types import ModuleType
from typing import Any

import numpy as np

from gait_sdk.adapters import PoseFrame, from_mediapipe
from gait_sdk.errors import GaitError

# Later releases hold no weights, and report their use to Google.
_NEWEST = (0, 10, 21)
_EXTRA = 'pip install ".[mediapipe]", on Python 3.12 or older'
_PROJECTION = """
input_stream: "points" input_stream: "box" output_stream: "out"
node {
  calculator: "LandmarkProjectionCalculator"
  input_stream: "NORM_LANDMARKS:points" input_stream: "NORM_RECT:box" output_stream: "NORM_LANDMARKS:out"
}
"""
_STARTING = threading.Lock()


class MediaPipe:
    name = "mediapipe"

    def __init__(self) -> None:
        _check_release()
        try:
            with _STARTING, _pyplot_deferred():
                from mediapipe.python.solutions.pose import Pose
        except ImportError as error:
            raise GaitError(f"MediaPipe cannot be loaded ({error}). On a server, OpenCV needs libgl1") from error
        with _STARTING, _quiet_start():
            # Its smoothing takes every video for 30 fps. The other two sizes of model would be downloaded.
            self._pose = Pose(model_complexity=1, smooth_landmarks=False)
            self(np.zeros((32, 32, 3), np.uint8))
            _spend_projection_warning()

    def __call__(self, picture: np.ndarray) -> PoseFrame:
        return from_mediapipe(self._pose.process(picture), (picture.shape[1], picture.shape[0]))

    def close(self) -> None:
        self._pose.close()


def _check_release() -> None:
    try:
        release = metadata.version("mediapipe")
    except metadata.PackageNotFoundError:
        raise GaitError(f"the mediapipe estimator needs its extra: {_EXTRA}") from None
    if tuple(int(part) for part in release.split(".")[:3] if part.isdecimal()) > _NEWEST:
        raise GaitError(f"MediaPipe {release} sends usage figures to Google, and is not run. For 0.10.21, {_EXTRA}")


def _spend_projection_warning() -> None:
    """One step of its graph warns once in a process, on the first person found. Let that be now, while it is quiet."""
    from google.protobuf.text_format import Parse
    from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
    from mediapipe.framework.formats import landmark_pb2, rect_pb2
    from mediapipe.python.solution_base import SolutionBase

    box = rect_pb2.NormalizedRect(x_center=0, y_center=0, width=1, height=1)
    with SolutionBase(graph_config=Parse(_PROJECTION, CalculatorGraphConfig())) as step:
        step.process({"points": landmark_pb2.NormalizedLandmarkList(), "box": box})


class _DeferredPyplot(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self if name == "pyplot" else getattr(import_module("matplotlib.pyplot"), name)


@contextmanager
def _pyplot_deferred() -> Iterator[None]:
    """MediaPipe imports pyplot for one drawing function, which takes longer than all the rest of its start."""
    names = () if "matplotlib" in sys.modules else ("matplotlib", "matplotlib.pyplot")
    sys.modules.update({name: _DeferredPyplot(name) for name in names})
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]


@contextmanager
def _quiet_start() -> Iterator[None]:
    """Its native code writes warnings about its own graph to standard error, and has no setting against that."""
    with tempfile.TemporaryFile() as sink:
        original = os.dup(2)
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
