"""Filling in missing joints: from neighbouring frames where the gap is short, otherwise from the rest of the body.

Masks are [17, F], so that each joint's frames lie side by side. Poses are contiguous float32 [F, 17, 3].
"""

import numpy as np

from gait_sdk.poses.skeletons import ANKLES, ELBOWS, FACE, HIPS, KNEES, SHOULDERS, WRISTS, as_records
from gait_sdk.prepare.packed import Packing

GUESSED = 0.01  # the confidence of a joint placed from the rest of the body: above 0, as `Preparation` promises

# Each limb's joints, their parents, and a typical bone's length in torsos.
_LIMBS = ((ELBOWS, SHOULDERS, 0.53), (WRISTS, ELBOWS, 0.48), (KNEES, HIPS, 0.71), (ANKLES, KNEES, 0.76))
_NECK = 0.4
_FACE_PAIRS = (slice(1, 3), slice(3, 5))
_SIDES = np.array([[0], [1]])
_OUTWARDS = np.array([[-1], [1]])
_TRUE = np.ones(1, bool)


def bridge_gaps(poses: np.ndarray, seen: np.ndarray, packing: Packing) -> np.ndarray:
    """Fill the short gaps, in place. Returns which joints are known now."""
    marks = np.concatenate([_TRUE, seen.ravel(), _TRUE])
    known, lost = marks[1:-1].reshape(seen.shape), (~seen).ravel().nonzero()[0]
    if not len(lost):
        return known
    # Of the joints before the nth lost one, all but n were seen. That gives the nearest seen one on either side.
    nearest = marks.nonzero()[0].take(lost - np.arange(len(lost)) + _SIDES)
    distance = np.abs(nearest - (lost + 1))
    joint, frame = np.divmod(lost, len(poses))
    limits = packing.limits.take(frame, axis=1)
    inside = distance <= limits[:2]
    length = np.add(*np.minimum(distance - 1, limits[:2]))  # of the gap, less 1
    place = frame * 17 + joint

    short = (inside[0] & inside[1] & (length < limits[2])).nonzero()[0]
    if len(short):
        at, away = place.take(short), distance.take(short, axis=1)
        before, after = poses.reshape(-1, 3).take(at + 17 * _OUTWARDS * away, axis=0)
        share = (away[0] / np.add(*away)).astype(np.float32).repeat(3).reshape(-1, 3)
        as_records(poses).put(at, as_records((1 - share) * before + share * after))
        known.put(lost.take(short), True)

    edge = ((inside[0] != inside[1]) & (2 * length <= limits[2])).nonzero()[0]
    if len(edge):
        step = np.where(inside[0], -distance[0], distance[1]).take(edge)
        _carry(poses, seen, known, frame.take(edge), joint.take(edge), step)
    return known


def _carry(
    poses: np.ndarray, seen: np.ndarray, known: np.ndarray, frame: np.ndarray, joint: np.ndarray, step: np.ndarray
) -> None:
    """A gap at a walk's end has one side only. The joint moves with the body, if most of the body is there."""
    source = frame + step
    here = seen.take(frame, axis=1)
    masks = np.array([here & known.take(source, axis=1), here, seen.take(source, axis=1)], np.float32)
    shared, seen_here, seen_there = masks.sum(axis=1)
    moved = (masks[0].T[:, None] @ (poses.take(frame, axis=0) - poses.take(source, axis=0)))[:, 0]
    moved /= np.maximum(shared, 1)[:, None]
    moved[:, 2] = 0
    poses[frame, joint] = poses[source, joint] + moved
    known[joint, frame] = 10 * seen_here >= 7 * seen_there


def guess_joints(poses: np.ndarray, known: np.ndarray) -> None:
    """Place the joints that are still unknown, in place. Frames without a shoulder or a hip come out as nonsense.

    A hidden joint is most often behind its twin, so it copies the twin's bone. With both hidden, the limb hangs.
    """
    points = np.ndarray(known.shape, np.complex64, poses, strides=poses.strides[1::-1])  # x + iy
    lost = ~known
    hidden = np.logical_or.reduce(lost, axis=1).tolist()
    for pair in (SHOULDERS, HIPS, *_FACE_PAIRS):
        if any(hidden[pair]):
            np.copyto(points[pair], points[pair][::-1], where=lost[pair])

    def spine() -> tuple[np.ndarray, np.ndarray]:
        neck = (points[5] + points[6]) * 0.5
        return neck, (points[11] + points[12]) * 0.5 - neck

    for pair, parents, length in _LIMBS:
        if any(hidden[pair]):
            bones = points[pair] - points[parents]
            if all(hidden[pair]):
                np.copyto(bones, length * spine()[1], where=lost[pair])
            np.add(points[parents], bones[::-1], out=points[pair], where=lost[pair])
    if hidden[0] or any(all(hidden[pair]) for pair in _FACE_PAIRS):
        neck, down = spine()
        centre, count = neck - _NECK * down, known[FACE].sum(axis=0, dtype=np.float32)
        head = centre.copy()
        if count.any():
            np.divide((points[FACE] * known[FACE]).sum(axis=0), count, out=centre, where=count > 0)
        np.copyto(points[FACE], centre, where=lost[FACE] & lost.take([0, 2, 1, 4, 3], axis=0))
        np.copyto(points[_FACE_PAIRS[1]], head, where=lost[1:5].all(axis=0))  # a nose alone lies far ahead of the ears
    np.copyto(poses[..., 2].T, GUESSED, where=lost)
