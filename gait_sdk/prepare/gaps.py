"""Filling in missing joints: from neighbouring frames where the gap is short, otherwise from the rest of the body."""

import numpy as np

from gait_sdk.poses.skeletons import ANKLES, ELBOWS, FACE, HIPS, KNEES, SHOULDERS, WRISTS
from gait_sdk.prepare.reel import Reel

MAX_GAP_SECONDS = 0.3  # about half a step: a straight line across more would cut out a swing of the leg
GUESSED = 0.01  # the confidence of a joint placed from the rest of the body: above 0, as `Preparation` promises

# Each limb's joints, their parents, and a typical bone's length in torsos.
_LIMBS = ((ELBOWS, SHOULDERS, 0.53), (WRISTS, ELBOWS, 0.48), (KNEES, HIPS, 0.71), (ANKLES, KNEES, 0.76))
_NECK = 0.4
_FACE_TWINS = [0, 2, 1, 4, 3]


def bridge_gaps(reel: Reel, seen: np.ndarray) -> np.ndarray:
    """Fill the short gaps in `reel`, in place. Returns which joints [F, 17] are known now."""
    poses, known = reel.poses, seen.copy()
    joint, frame = np.divmod(np.flatnonzero(~seen.T), len(poses))
    if not len(frame):
        return known
    walk = reel.walk_of(frame)
    # In this order a gap is a run of consecutive frames of one joint in one walk.
    opens = frame == reel.starts[walk]
    opens[0] = True
    opens[1:] |= (frame[1:] != frame[:-1] + 1) | (joint[1:] != joint[:-1])
    gap = opens.cumsum() - 1
    length = np.bincount(gap)[gap]
    before = frame[opens][gap] - 1
    after = before + length + 1
    has_before, has_after = before >= reel.starts[walk], after < reel.stops[walk]
    longest = np.maximum(1, (MAX_GAP_SECONDS * reel.fps).astype(int))[walk]

    short = has_before & has_after & (length <= longest)
    t, j, a, b = frame[short], joint[short], before[short], after[short]
    share = ((t - a) / (b - a))[:, None]
    joints = poses.reshape(-1, 3)
    joints[t * 17 + j] = (1 - share) * joints.take(a * 17 + j, axis=0) + share * joints.take(b * 17 + j, axis=0)
    known[t, j] = True

    edge = (has_before != has_after) & (length <= longest // 2 + 1)
    if edge.any():
        _carry(poses, seen, known, frame[edge], joint[edge], np.where(has_before, before, after)[edge])
    return known


def _carry(
    poses: np.ndarray, seen: np.ndarray, known: np.ndarray, frame: np.ndarray, joint: np.ndarray, source: np.ndarray
) -> None:
    """A gap at a walk's end has one side only. The joint moves with the body, if most of the body is there."""
    both = seen[frame] & known[source]
    moved = (both[:, None] @ (poses[frame] - poses[source]))[:, 0, :2] / np.maximum(both.sum(axis=1), 1)[:, None]
    poses[frame, joint] = poses[source, joint]
    poses[frame, joint, :2] += moved
    known[frame, joint] = seen[frame].sum(axis=1) >= 0.7 * seen[source].sum(axis=1)


def guess_joints(poses: np.ndarray, known: np.ndarray) -> None:
    """Place the joints that are still unknown, in place. Frames without a shoulder or a hip come out as nonsense.

    A hidden joint is most often behind its twin, so it copies the twin's bone. With both hidden, the limb hangs.
    """
    # As x + iy, with time last, each step below is one pass over a short row.
    points, known = np.empty(known.shape[::-1], np.complex64), known.T.copy()
    points.real, points.imag = poses[..., 0].T, poses[..., 1].T
    for pair in (SHOULDERS, HIPS):
        points[pair] = np.where(known[pair], points[pair], points[pair][::-1])
    neck = (points[5] + points[6]) * 0.5
    down = (points[11] + points[12]) * 0.5 - neck
    for pair, parents, length in _LIMBS:
        if not known[pair].all():
            bones = np.where(known[pair], points[pair] - points[parents], length * down)
            points[pair] = np.where(known[pair], points[pair], points[parents] + bones[::-1])
    if not known[FACE].all():
        count = known[FACE].sum(axis=0)
        centre = np.where(count, (points[FACE] * known[FACE]).sum(axis=0) / np.maximum(count, 1), neck - _NECK * down)
        points[FACE] = np.where(known[FACE], points[FACE], np.where(known[_FACE_TWINS], points[_FACE_TWINS], centre))
    poses[..., 0], poses[..., 1] = points.real.T, points.imag.T
    poses[..., 2][~known.T] = GUESSED
