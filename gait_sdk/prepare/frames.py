"""Judging whole frames: which show a body, and which are the junk that estimators draw as a walker leaves."""

import numpy as np

from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.skeletons import ANKLES, HIPS, KNEES, MAX_VALUE, SHOULDERS, present
from gait_sdk.prepare.reel import Reel

ONE_POINT = 1e-3  # pixels
PLAIN_TORSO = 4.0  # with the hips this far below the shoulders, a frame is a body, and in pixels

# The parts whose confidence is judged. Arms and face are left out, since the far ones are unsure in any side view.
_PARTS = np.zeros((2, 17), np.float32)
_PARTS[0, SHOULDERS] = _PARTS[0, HIPS] = _PARTS[1, KNEES] = _PARTS[1, ANKLES] = 1

# A flattened frame times this gives each part's summed confidence, and the torso's height. BLAS likes four rows.
_MEASURES = np.zeros((4, 17, 3), np.float32)
_MEASURES[:2, :, 2] = _PARTS
_MEASURES[2, SHOULDERS, 1], _MEASURES[2, HIPS, 1] = -0.5, 0.5

_PRODUCT_FRAMES = 1024
_CACHED_CLIPS = 128  # checked at once, so that every pass but the first reads from the cache


def unsure_frames(reel: Reel, seen: np.ndarray, preparation: Preparation) -> np.ndarray:
    """Frames [F] whose torso or legs are far less sure than at their walk's best. Estimators' scales differ."""
    count = _PARTS @ seen.astype(np.float32).T
    mean = _PARTS @ (reel.poses[..., 2] * seen).T / np.maximum(count, 1)
    unsure = (count > 0) & (mean < preparation.edge_confidence * reel.best(mean))
    return unsure[0] | unsure[1]


def collapsed_frames(poses: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Frames [F] in which no two of the joints that were seen lie apart."""
    # A shoulder and a hip at different heights settle it for nearly every frame.
    collapsed = ~(seen[:, 5] & seen[:, 11] & (np.abs(poses[:, 5, 1] - poses[:, 11, 1]) > ONE_POINT))
    points, seen = poses[collapsed, :, :2], seen[collapsed]
    away = np.abs(points - points[np.arange(len(points)), seen.argmax(axis=1), None]) > ONE_POINT
    collapsed[collapsed] = ~((away[..., 0] | away[..., 1]) & seen).any(axis=1)
    return collapsed


def showing(known: np.ndarray, pairs: tuple[slice, ...]) -> np.ndarray:
    """Frames [F] in which at least one joint of each pair is known."""
    return np.logical_and.reduce([known[:, pair.start] | known[:, pair.start + 1] for pair in pairs])


def flawless(walks: np.ndarray, preparation: Preparation) -> bool:
    """Whether all of float32 [N, T, 17, 3] surely need no cleaning: in pixels, every joint there, every frame sure.

    This is all that the host does for a clean batch, so it is a few passes over contiguous memory.
    """
    if len(walks) > _CACHED_CLIPS:
        return all(flawless(walks[i : i + _CACHED_CLIPS], preparation) for i in range(0, len(walks), _CACHED_CLIPS))
    if not _complete(walks, preparation.min_confidence):
        return False
    # Many small products: a large one would wake the BLAS threads, which then spin beside the engine.
    frames = walks.reshape(len(walks), -1, 51).swapaxes(1, 2)
    starts = range(0, frames.shape[2], _PRODUCT_FRAMES)
    measures = np.concatenate([_MEASURES.reshape(4, 51) @ frames[..., i : i + _PRODUCT_FRAMES] for i in starts], axis=2)
    (torso, legs, height, _), (best_torso, best_legs, _, _) = (
        measures.min(axis=2).T.tolist(),
        measures.max(axis=2).T.tolist(),
    )
    edge = preparation.edge_confidence
    sure = all(worst > edge * best for worst, best in zip(torso + legs, best_torso + best_legs, strict=True))
    return sure and min(height) > PLAIN_TORSO


def _complete(walks: np.ndarray, min_confidence: float) -> bool:
    low = walks.min()
    if not -MAX_VALUE < low <= walks.max() < MAX_VALUE:
        return False
    if low > min_confidence:
        return True
    # Some value is 0 or negative, which may be no more than a joint outside the picture.
    outside = walks.reshape(len(walks), -1).min(axis=1) <= min_confidence
    walks = walks if outside.all() else walks[outside]
    joints, values = walks.reshape(-1, 3), walks.reshape(-1)
    if joints[:, 2].min() <= min_confidence:
        return False
    x_equals_y = np.flatnonzero(values[:-1] == values[1:]) // 3  # as in the marks for a missing joint
    return bool(present(joints[x_equals_y]).all())
