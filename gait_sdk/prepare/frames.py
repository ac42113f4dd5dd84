"""Judging whole frames: which show a body, and which are the junk that estimators draw as a walker leaves."""

import math

import numpy as np

from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.skeletons import ANKLES, HIPS, KNEES, MAX_VALUE, SHOULDERS, present
from gait_sdk.prepare.edges import UNSURE, may_be_pinned
from gait_sdk.prepare.packed import Packing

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


def unsure_frames(confidence: np.ndarray, seen: np.ndarray, packing: Packing, preparation: Preparation) -> np.ndarray:
    """Frames [F] whose torso or legs are far less sure than at their walk's best. Estimators' scales differ."""
    count = _PARTS.dot(seen.astype(np.float32))
    mean = _PARTS.dot(confidence * seen) / np.maximum(count, 1)
    unsure = (count > 0) & (mean < preparation.edge_confidence * packing.best(mean))
    return unsure[0] | unsure[1]


def collapsed_frames(poses: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The numbers of the frames in which no two of the joints that were seen [17, F] lie apart."""
    # A joint of an arm and its like in the leg, at different heights, settle it for nearly every frame.
    y = poses[:, 5:, 1].T.copy()
    apart = (np.abs(y[:6] - y[6:]) > ONE_POINT) & seen[5:11] & seen[11:]
    if not len(frames := (~np.logical_or.reduce(apart)).nonzero()[0]):
        return frames
    points, seen = poses[frames, :, :2], seen.T[frames]
    away = np.abs(points - points[np.arange(len(points)), seen.argmax(axis=1), None]) > ONE_POINT
    return frames[~((away[..., 0] | away[..., 1]) & seen).any(axis=1)]


def showing(known: np.ndarray) -> np.ndarray:
    """[4, F]: whether one of each pair is known, of the shoulders, hips, knees and ankles."""
    return (known[5::2] | known[6::2]).take([0, 3, 4, 5], axis=0)


def flawless(walks: np.ndarray, preparation: Preparation) -> bool:
    """Whether all of float32 [N, T, 17, 3] surely need no cleaning: in pixels, every joint there, every frame sure.

    This is all that the host does for a clean batch, so it is a few passes over contiguous memory.
    """
    if len(walks) > _CACHED_CLIPS:
        return all(flawless(walks[i : i + _CACHED_CLIPS], preparation) for i in range(0, len(walks), _CACHED_CLIPS))
    least = _least_confidence(walks, preparation.min_confidence)
    if least <= preparation.min_confidence:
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
    best = max(best_torso + best_legs) / 4
    return sure and min(height) > PLAIN_TORSO and (least >= UNSURE * best or not len(may_be_pinned(walks, best)))


def _least_confidence(walks: np.ndarray, min_confidence: float) -> float:
    """No confidence lies below it. It is 0 if a joint is missing."""
    low = float(walks.min())
    if low <= min_confidence or math.isnan(low):
        # That may be no more than a joint outside the picture.
        joints = walks.reshape(-1, 3)
        least = float(joints[:, 2].min())
        return least if least > min_confidence and present(joints).all() else 0
    return low if walks.max() < MAX_VALUE else 0
