"""A track's poses as they arrived, and as an evenly spaced walk."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.prepare.resampling import sample_at

MAX_STEP = 0.35  # seconds: frames further apart have a gap between them. 4 a second, with some jitter
_SAME_TIME = 0.05  # of a step: clocks round their timestamps


class Sighting(NamedTuple):
    time: float
    pose: np.ndarray


def even_walk(
    sightings: Sequence[Sighting], track_id: int | None = None, estimator: str | None = None
) -> PoseSequence | None:
    """The poses at their own mean rate, or None if no two are close enough in time to have one."""
    times, poses = (np.array(column) for column in zip(*sightings, strict=True))
    steps = times[1:] - times[:-1]
    if not np.count_nonzero(joined := steps <= MAX_STEP):
        return None
    times, step = times - times[0], float(steps[joined].sum() / np.count_nonzero(joined))
    grid = np.arange(int(times[-1] / step + _SAME_TIME) + 1) * step
    if len(grid) != len(times) or np.abs(grid - times).max() >= _SAME_TIME * step:
        poses = _resampled(times, poses, joined, grid, step)
    return PoseSequence(poses, round(1 / step, 3), track_id, estimator=estimator)


def _resampled(times: np.ndarray, poses: np.ndarray, joined: np.ndarray, grid: np.ndarray, step: float) -> np.ndarray:
    positions = np.interp(grid, times, np.arange(len(times)))
    nearest = positions.round()
    exact = np.abs(times[nearest.astype(int)] - grid) < _SAME_TIME * step
    positions = np.where(exact, nearest, positions)
    poses[poses[..., 2] == 0] = np.nan  # so that a missing joint is not blended with a real one
    even = sample_at(poses, positions)
    even[~np.append(joined, True)[positions.astype(int)]] = np.nan
    even[exact] = poses[nearest[exact].astype(int)]
    return even
