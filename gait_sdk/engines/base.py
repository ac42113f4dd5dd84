"""What the SDK needs from something that runs a network."""

import re
from typing import Protocol

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.model.info import ModelInfo


class NeedsCopy(GaitError):
    """`run_device` cannot read these clips where they lie. A copy on the host will do."""


class Engine(Protocol):
    """An engine that takes clips in GPU memory also has `run_device(dlpack_object)`, with `run`'s result."""

    info: ModelInfo

    def run(self, clips: np.ndarray) -> np.ndarray:
        """float32 [N, window, 17, 3] to a fresh [N, 256] or [N, views, window, 17, 2]. Any N, from any thread."""
        ...

    def close(self) -> None: ...


def gpu_index(device: str | None) -> int | None:
    """The GPU that "cuda" or "cuda:N" names; None for "cpu" or no device."""
    if device is None or device == "cpu":
        return None
    if match := re.fullmatch(r"cuda(?::(\d{1,4}))?", str(device)):
        return int(match[1] or 0)
    raise GaitError(f'device must be "cpu", "cuda" or "cuda:N", not {device!r}')
