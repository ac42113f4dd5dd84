"""A track's latest poses, as they arrived, and as an evenly spaced walk."""

from collections import deque

import numpy as np

from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.prepare.resampling import sample_at

MAX_STEP = 0.26  # seconds: frames further apart have a gap between them
_MIN_STEP = 1 / 130  # frames closer together add memory and nothing else
_SAME_TIME = 0.05  # of a step: clocks round their timestamps


class History:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._times: deque[float] = deque()
        self._poses: deque[np.ndarray] = deque()

    def add(self, time: float, pose: np.ndarray) -> None:
        if self._times and time - self._times[-1] < _MIN_STEP:
            return
        self._times.append(time)
        self._poses.append(pose.copy())  # a view would keep the whole frame alive
        while time - self._times[0] > self._seconds:
            self._times.popleft()
            self._poses.popleft()

    def clear(self) -> None:
        self._times.clear()
        self._poses.clear()

    def sequence(self) -> PoseSequence | None:
        """The poses at their own mean rate, or None if no two are close enough in time to have one."""
        times = np.array(self._times)
        steps = np.diff(times)
        joined = steps <= MAX_STEP
        if not joined.any():
            return None
        times, step = times - times[0], steps[joined].mean()
        grid = np.arange(int(times[-1] / step + _SAME_TIME) + 1) * step
        positions = np.interp(grid, times, np.arange(len(times)))
        nearest = positions.round()
        exact = np.abs(times[nearest.astype(int)] - grid) < _SAME_TIME * step
        positions = np.where(exact, nearest, positions)

        poses = np.array(self._poses)
        poses[poses[..., 2] == 0] = np.nan  # so that a missing joint is not blended with a real one
        even = sample_at(poses, positions)
        even[~np.append(joined, True)[positions.astype(int)]] = np.nan
        even[exact] = poses[nearest[exact].astype(int)]
        return PoseSequence(even, 1 / step)
