"""Sparing the estimator the frames in which no one is in view."""

import math

import numpy as np

from gait_sdk.video.decoding import Frame

IDLE_SECONDS = 1.0  # between looks at a picture that changes too faintly or too slowly to count as motion
_MOTION, _FAINT = 12, 3  # grey levels, on average over 3×3 pixels of a thumbnail
_BACKGROUND_SECONDS = 0.06  # a hand-held camera drifts by less than a pixel in this time, and a limb moves by more
_LONGEST_STEP = 0.25
# Leaves, rain and a shaking camera move too, so looking at motion in vain is rationed: a budget in seconds of video,
# which fills by these shares of the time in which the picture is empty, and in which it is not.
_BUDGET, _EARNED_EMPTY, _EARNED_OCCUPIED = 3.0, 0.08, 0.4


class MotionGate:
    """Wants every frame while someone is in view or something moves, and otherwise one now and then."""

    def __init__(self) -> None:
        self._occupied = False
        self._budget = _BUDGET
        self._recent: _Background | None = None
        self._empty: _Background | None = None  # the last picture in which no one was found
        self._time = self._looked = self._recent_time = -math.inf
        self._step = 0.0

    def wants(self, frame: Frame) -> bool:
        self._step, self._time = min(frame.time - self._time, _LONGEST_STEP), frame.time
        earned = self._step * (_EARNED_OCCUPIED if self._occupied else _EARNED_EMPTY)
        self._budget = min(_BUDGET, self._budget + earned)
        if self._occupied or self._empty is None:
            return True
        if self._moved(frame.thumbnail()) and self._budget >= self._step:
            return True
        return frame.time - self._looked >= IDLE_SECONDS and self.has_changed(frame)

    def has_changed(self, frame: Frame) -> bool:
        """Whether it differs at all from the last picture in which no one was found."""
        return self._empty is None or self._empty.differs_from(frame.thumbnail(), _FAINT)

    def record(self, frame: Frame, occupied: bool) -> None:
        """What the estimator made of the frame that was just wanted."""
        self._occupied, self._looked = occupied, frame.time
        if not occupied:
            self._budget = max(0.0, self._budget - self._step)
            self._empty = _Background(frame.thumbnail())

    def _moved(self, grey: np.ndarray) -> bool:
        grey = grey - np.int16(round(grey[::4, ::4].mean()))  # whatever the exposure
        moved = self._recent is None or self._recent.differs_from(grey, _MOTION)
        if self._time - self._recent_time >= _BACKGROUND_SECONDS:
            self._recent, self._recent_time = _Background(grey), self._time
        return moved


class _Background:
    """A picture, give or take a pixel's shake of the camera."""

    def __init__(self, grey: np.ndarray) -> None:
        self._low, self._high = _around(grey, np.minimum), _around(grey, np.maximum)

    def differs_from(self, grey: np.ndarray, levels: int) -> bool:
        inner = grey[1:-1, 1:-1]
        beyond = np.maximum(np.maximum(inner - self._high, self._low - inner), 0)
        return bool(_around(beyond, np.add).max() > 9 * levels)


def _around(values: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """Each 3×3 patch, combined."""
    rows = combine(combine(values[:-2], values[1:-1]), values[2:])
    return combine(combine(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
