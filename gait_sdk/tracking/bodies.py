"""What the tracker measures on a pose: where the body is, how tall it is, and how unlike another pose."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# How far below the middle of the trunk each COCO joint lies, in body heights.
DROP = np.array(
    [-0.26, -0.28, -0.28, -0.27, -0.27, -0.15, -0.15, 0.02, 0.02, 0.16, 0.16, 0.15, 0.15, 0.38, 0.38, 0.62, 0.62]
)
# Limbs swing and five face points say one thing, so the trunk counts most.
_WEIGHT = np.array([0.3, 0.2, 0.2, 0.2, 0.2, 1.0, 1.0, 0.1, 0.1, 0.05, 0.05, 1.0, 1.0, 0.3, 0.3, 0.3, 0.3])
_MOMENTS = _WEIGHT * DROP ** np.arange(3)[:, None]
_MIRRORED = np.array([0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15])
_JOINT_NOISE = 0.05  # body heights, for a joint of weight 1 and confidence 1
_MAX_NOISE = 0.25
_ALIKE = 0.025  # body heights between the joints of one person detected twice
_TINY = 1e-9
_CACHED_POSES = 1000


class Body(NamedTuple):
    x: float
    y: float
    height: float  # pixels; 0 for a pose that shows no body
    noise: float  # expected error of x and y, in heights


def fit_bodies(poses: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Fit a straight body to each of `poses` [N,17,3]: its centre and downward axis as x + iy, its height and noise.

    Unlike a box or a mean of the joints, the fit stays in place when the legs or the head go missing.
    """
    planes = np.empty((6, 17, len(poses)))
    planes[:3] = poses.T
    x, y, confidence = planes[:3]
    np.minimum(confidence, 1, out=confidence)
    np.multiply(planes[:2], confidence, out=planes[3:5])
    np.add(np.multiply(x, planes[3], out=x), np.multiply(y, planes[4], out=y), out=planes[5])
    sums = _MOMENTS @ planes[2:]
    total = sums[0, 0] + _TINY**2
    (_, drop, square_drop), (mean_x, drop_x, _), (mean_y, drop_y, _), (square, _, _) = sums / total
    mean = mean_x + 1j * mean_y
    leverage = square_drop - drop**2 + 1e-3
    axis = (drop_x + 1j * drop_y - drop * mean) / leverage
    # Seen from above, or with only its shoulders in view, a body is wider than its axis is long.
    height = np.maximum(abs(axis), 3 * np.sqrt(np.maximum(square - mean_x**2 - mean_y**2, _TINY**2)))
    noise = np.minimum(_JOINT_NOISE * np.sqrt((1 + drop**2 / leverage) * _WEIGHT.sum()) / total, _MAX_NOISE)
    return mean - drop * axis, axis, height * (sums[0, 0] > 0), noise


def measure_bodies(poses: np.ndarray) -> np.ndarray:
    """[N,17,3] → [N,4]: the fields of `Body`."""
    bodies = np.empty((len(poses), 4))
    for first in range(0, len(poses), _CACHED_POSES):
        centre, _, height, noise = fit_bodies(poses[first : first + _CACHED_POSES])
        bodies[first : first + _CACHED_POSES].T[:] = centre.real, centre.imag, height, noise
    return bodies


def as_bodies(measures: np.ndarray) -> list[Body]:
    return list(map(Body._make, measures.tolist()))


def pose_distances(first: np.ndarray, second: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Mean pixels between the joints of `first` [N,17,3], moved by `shifts` [N,2], and those of `second`.

    Estimators confuse left and right, so each joint is compared with the nearer of the pair. Poses with no joint
    in common are infinitely far apart.
    """
    moved = first[..., :2] + shifts[:, None]
    straight, crossed = (
        np.where(other[..., 2] > 0, np.linalg.norm(moved - other[..., :2], axis=-1), np.inf)
        for other in (second, second[:, _MIRRORED])
    )
    weights = first[..., 2] * second[..., 2]
    nearer = np.where(weights > 0, np.minimum(straight, crossed), 0)
    total = weights.sum(1)
    return np.where(total > 0, (weights * nearer).sum(1) / (total + _TINY), np.inf)


def look_alikes(bodies: Sequence[Body], poses: np.ndarray, order: list[int]) -> list[tuple[int, int]]:
    """Pairs of detections with the same pose in the same place. `order` sorts them from left to right."""
    pairs = [
        (a, b)
        for place, a in enumerate(order)
        for b in order[place + 1 : place + 4]
        if max(bodies[b].x - bodies[a].x, abs(bodies[b].y - bodies[a].y)) < 2 * _ALIKE * bodies[a].height
    ]
    if not pairs:
        return []
    first, second = np.array(pairs).T
    distances = pose_distances(poses[first], poses[second], np.zeros((len(pairs), 2))).tolist()
    return [pair for pair, apart in zip(pairs, distances, strict=True) if apart < _ALIKE * bodies[pair[0]].height]
