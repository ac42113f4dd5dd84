"""Judging whole frames: which show a body, and which are the junk that estimators draw as a walker leaves."""

import numpy as np

from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.skeletons import ANKLES, HIPS, KNEES, MAX_VALUE, SHOULDERS, present
from gait_sdk.poses.units import SURELY_PIXELS

MIN_TORSO = 1e-3  # pixels

# The parts whose confidence is judged. Arms and face are left out, since the far ones are unsure in any side view.
_PARTS = np.zeros((17, 2), np.float32)
_PARTS[SHOULDERS, 0] = _PARTS[HIPS, 0] = _PARTS[KNEES, 1] = _PARTS[ANKLES, 1] = 1

# One product with a flattened frame gives each part's summed confidence, and the torso's x and y.
_MEASURES = np.zeros((4, 17, 3), np.float32)
_MEASURES[:2, :, 2] = _PARTS.T
_MEASURES[2:, SHOULDERS, :2], _MEASURES[2:, HIPS, :2] = np.eye(2)[:, None] / 2, np.eye(2)[:, None] / -2
_MEASURES = _MEASURES.reshape(4, 51)


def unsure_frames(confidence: np.ndarray, seen: np.ndarray, preparation: Preparation) -> np.ndarray:
    """Frames [T] whose torso or legs are far less sure than at the walk's best. Estimators' scales differ."""
    count = np.einsum("tj,jp->pt", seen.astype(np.float32), _PARTS)
    mean = np.einsum("tj,jp->pt", confidence * seen, _PARTS) / np.maximum(count, 1)
    return ((count > 0) & (mean < preparation.edge_confidence * mean.max(axis=1, keepdims=True))).any(axis=0)


def collapsed_frames(poses: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Frames [T] in which every joint that was seen lies on one point."""
    first = poses[np.arange(len(poses)), seen.argmax(axis=1)]
    away = (np.abs(poses[..., 0] - first[:, :1]) > MIN_TORSO) | (np.abs(poses[..., 1] - first[:, 1:2]) > MIN_TORSO)
    return ~(away & seen).any(axis=1)


def showing(known: np.ndarray, *pairs: slice) -> np.ndarray:
    """Frames [T] in which at least one joint of each pair is known."""
    return np.logical_and.reduce([known[:, pair.start] | known[:, pair.start + 1] for pair in pairs])


def flawless(walks: np.ndarray, preparation: Preparation) -> np.ndarray:
    """Which of float32 [N, T, 17, 3] surely need no cleaning: in pixels, every joint there, every frame sure.

    This is all the host does for a clean batch, so it is a few passes over contiguous memory.
    """
    values = walks.reshape(len(walks), -1)
    with np.errstate(invalid="ignore", over="ignore"):
        good = (values.max(axis=1) < MAX_VALUE) & (walks[:, -1, :, 0].max(axis=1) > SURELY_PIXELS)
        doubtful = good & (values.min(axis=1) <= preparation.min_confidence)
        if doubtful.any():  # most likely a missing joint, but it may be a negative coordinate
            others = walks[doubtful]
            good[doubtful] = (others[..., 2] > preparation.min_confidence).all(axis=(1, 2))
            doubtful &= good
            good[doubtful] = present(walks[doubtful]).all(axis=(1, 2))
        measures = _MEASURES @ walks.reshape(len(walks), -1, 51).transpose(0, 2, 1)
        sureness, torso = measures[:, :2], np.abs(measures[:, 2]) + np.abs(measures[:, 3])
        good &= (sureness.min(axis=2) >= preparation.edge_confidence * sureness.max(axis=2)).all(axis=1)
        return good & (torso.min(axis=1) > 4 * MIN_TORSO)
