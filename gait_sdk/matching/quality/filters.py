"""Filters over time, for signals [T,C]. A short walk costs NumPy more in calls than in arithmetic, so they make few."""

from functools import lru_cache

import numpy as np

RATE = 15.0  # frames a second at which tracks are judged
STRIDE = 17  # frames, at that rate

_MATRIX_FRAMES = 100  # up to this length, one product is quicker than running sums


def moving_mean(values: np.ndarray, width: int) -> np.ndarray:
    """Of contiguous float64 or complex128. At the ends the window keeps its width and stops moving."""
    if len(values) > _MATRIX_FRAMES:
        return _by_running_sums(values, width)
    return _averaging_matrix(len(values), width).dot(values.view(float)).view(values.dtype)


def _by_running_sums(values: np.ndarray, width: int) -> np.ndarray:
    width = min(width, len(values))
    sums = np.concatenate([np.zeros_like(values[:1]), values]).cumsum(0)
    first = (np.arange(len(values)) - width // 2).clip(0, len(values) - width)
    return (sums[first + width] - sums[first]) / width


@lru_cache(256)
def _averaging_matrix(frames: int, width: int) -> np.ndarray:
    return _by_running_sums(np.eye(frames), width)


def without_spikes(points: np.ndarray) -> np.ndarray:
    """The median of three frames, of complex128."""
    padded = np.concatenate([points[1:2], points, points[-2:-1]]).view(float)
    before, values, after = padded[:-2], padded[1:-1], padded[2:]
    return np.minimum(np.maximum(values, np.minimum(before, after)), np.maximum(before, after)).view(complex)
