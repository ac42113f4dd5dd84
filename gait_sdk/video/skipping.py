"""Sparing the estimator the frames in which no one is in view."""

import math

import numpy as np

from gait_sdk.video.decoding import Frame

_CELL = 4  # a thumbnail's pixels to a side; their mean is free of most sensor noise
_CHANGE = 6.0  # grey levels
_IDLE_SECONDS = 1.0  # a figure may be too small or too faint to register as motion
# Leaves, rain and a shaking camera move too, so looking at motion in vain is rationed: a budget in seconds of video,
# which fills by these shares of the time in which the picture is empty, and in which it is not.
_BUDGET, _EARNED_EMPTY, _EARNED_OCCUPIED = 3.0, 0.08, 0.4


class MotionGate:
    """Wants every frame while someone is in view or the picture changes, and otherwise one now and then."""

    def __init__(self) -> None:
        self._occupied = False
        self._budget = _BUDGET
        self._reference: np.ndarray | None = None  # the last picture in which no one was found
        self._time: float | None = None
        self._looked = -math.inf
        self._step = 0.0

    def wants(self, frame: Frame) -> bool:
        self._step = 0.0 if self._time is None else min(frame.time - self._time, _IDLE_SECONDS)
        self._time = frame.time
        earned = self._step * (_EARNED_OCCUPIED if self._occupied else _EARNED_EMPTY)
        self._budget = min(_BUDGET, self._budget + earned)
        if self._occupied or self._reference is None or frame.time - self._looked >= _IDLE_SECONDS:
            return True
        if self._budget < self._step:
            return False
        change = _cells(frame) - self._reference
        return bool(np.abs(change - change.mean()).max() > _CHANGE)  # the mean is the exposure's doing

    def record(self, frame: Frame, occupied: bool) -> None:
        """What the estimator made of the frame that was just wanted."""
        self._occupied, self._looked = occupied, frame.time
        if not occupied:
            self._budget = max(0.0, self._budget - self._step)
            self._reference = _cells(frame)


def _cells(frame: Frame) -> np.ndarray:
    grey = frame.thumbnail().astype(np.float32)
    rows = sum(grey[row::_CELL] for row in range(_CELL))
    return sum(np.asarray(rows)[:, column::_CELL] for column in range(_CELL)) / np.float32(_CELL**2)
