"""Joints that lie outside the picture. Ultralytics, for one, clamps them to its edge and lowers their confidence."""

import numpy as np

UNSURE = 0.7  # of the walk's best confidence
_MIN_PINNED = 3  # joints on one line: fewer may be the turning point of a limb


def may_be_pinned(poses: np.ndarray, best: float) -> np.ndarray:
    """The frames of [F,17,3] in which an unsure joint has exactly the x or y that it has in the next, with repeats."""
    values = poses.reshape(-1)
    confidence = values[2:-51:3].copy()
    if not np.count_nonzero(unsure := (confidence > 0) & (confidence < UNSURE * best)):
        return np.empty(0, np.intp)
    same = values[51:] == values[:-51]
    return ((same[0::3] | same[1::3]) & unsure).nonzero()[0] // 17


def pinned_joints(keypoints: np.ndarray) -> np.ndarray | None:
    """Which joints [T,17] of one walk lie on the picture's edge, or None if none does.

    The picture's size is seldom known. Its far edges show as the largest x or y, repeated exactly.
    """
    if not len(may_be_pinned(keypoints, keypoints[..., 2].max())):
        return None
    planes = np.ascontiguousarray(keypoints.reshape(-1, 3).T)
    largest, confidence = planes.max(1, keepdims=True), planes[2]
    on_edge = (planes[:2] == largest[:2]) | (planes[:2] == 0)
    on_edge &= (confidence > 0) & (confidence < UNSURE * largest[2])
    lines = [line for line in on_edge if np.count_nonzero(line) >= _MIN_PINNED]
    return np.logical_or.reduce(lines).reshape(-1, 17) if lines else None
