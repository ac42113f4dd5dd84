"""Sparing the estimator the frames in which no one is in view."""

import math

import numpy as np

from gait_sdk.video.decoding import Frame

_CHANGE = 12  # grey levels, on average over 3×3 pixels of a thumbnail
_BACKGROUND_SECONDS = 0.06  # a hand-held camera drifts by less than a pixel in this time, and a limb moves by more
_LONGEST_STEP = 0.25
_IDLE_SECONDS = 1.0  # a figure may be too small or too faint to register as motion
# Leaves, rain and a shaking camera move too, so looking at motion in vain is rationed: a budget in seconds of video,
# which fills by these shares of the time in which the picture is empty, and in which it is not.
_BUDGET, _EARNED_EMPTY, _EARNED_OCCUPIED = 3.0, 0.08, 0.4


class MotionGate:
    """Wants every frame while someone is in view or something moves, and otherwise one now and then."""

    def __init__(self) -> None:
        self._occupied = False
        self._budget = _BUDGET
        self._background: _Background | None = None
        self._time = self._looked = self._background_time = -math.inf
        self._step = 0.0

    def wants(self, frame: Frame) -> bool:
        self._step, self._time = min(frame.time - self._time, _LONGEST_STEP), frame.time
        earned = self._step * (_EARNED_OCCUPIED if self._occupied else _EARNED_EMPTY)
        self._budget = min(_BUDGET, self._budget + earned)
        if self._occupied:
            return True
        moved = self._moved(frame)
        return (moved and self._budget >= self._step) or frame.time - self._looked >= _IDLE_SECONDS

    def record(self, occupied: bool) -> None:
        """What the estimator made of the frame that was just wanted."""
        self._occupied, self._looked = occupied, self._time
        if not occupied:
            self._budget = max(0.0, self._budget - self._step)

    def _moved(self, frame: Frame) -> bool:
        thumbnail = frame.thumbnail()
        grey = thumbnail.astype(np.int16) - np.int16(round(thumbnail[::4, ::4].mean()))  # whatever the exposure
        moved = self._background is None or self._background.differs_from(grey)
        if frame.time - self._background_time >= _BACKGROUND_SECONDS:
            self._background, self._background_time = _Background(grey), frame.time
        return moved


class _Background:
    """A picture, give or take a pixel's shake of the camera."""

    def __init__(self, grey: np.ndarray) -> None:
        self._low, self._high = _around(grey, np.minimum), _around(grey, np.maximum)

    def differs_from(self, grey: np.ndarray) -> bool:
        inner = grey[1:-1, 1:-1]
        beyond = np.maximum(np.maximum(inner - self._high, self._low - inner), 0)
        return bool(_around(beyond, np.add).max() > 9 * _CHANGE)


def _around(values: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """Each 3×3 patch, combined."""
    rows = combine(combine(values[:-2], values[1:-1]), values[2:])
    return combine(combine(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
