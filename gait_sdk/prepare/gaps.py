"""Filling in missing joints: from neighbouring frames where the gap is short, otherwise from the rest of the body."""

import numpy as np

from gait_sdk.poses.skeletons import ANKLES, ELBOWS, FACE, HIPS, KNEES, SHOULDERS, WRISTS

GUESSED = 0.01  # the confidence of a joint placed from the rest of the body: above 0, as `Preparation` promises

# Each limb's joints, their parents, and a typical bone's length in torsos.
_LIMBS = ((ELBOWS, SHOULDERS, 0.53), (WRISTS, ELBOWS, 0.48), (KNEES, HIPS, 0.71), (ANKLES, KNEES, 0.76))
_NECK = 0.4


def bridge_gaps(poses: np.ndarray, seen: np.ndarray, longest: int) -> np.ndarray:
    """Fill gaps of up to `longest` frames in `poses` [T, 17, 3], in place. Returns which joints are known now."""
    count, known = len(poses), seen.copy()
    joint, frame = np.nonzero(~seen.T)
    if not len(frame):
        return known
    # In this order a gap is a run of consecutive frames of one joint.
    opens = np.ones(len(frame), bool)
    opens[1:] = (frame[1:] != frame[:-1] + 1) | (joint[1:] != joint[:-1])
    firsts = np.flatnonzero(opens)
    gap = np.cumsum(opens) - 1
    length = np.bincount(gap)[gap]
    before = frame[firsts][gap] - 1
    after = before + length + 1

    inside = (before >= 0) & (after < count)
    short = inside & (length <= longest)
    t, j, a, b = frame[short], joint[short], before[short], after[short]
    start = poses[a, j]
    poses[t, j] = start + (poses[b, j] - start) * ((t - a) / (b - a))[:, None]
    known[t, j] = True

    # A gap at an end has one side only. The joint keeps its place on the body, if most of the body is there.
    edge = ~inside & (length <= min(longest // 2 + 1, count - 1))
    if edge.any():
        t, j, source = frame[edge], joint[edge], np.where(before < 0, after, before)[edge]
        both = known[t] & known[source]
        shared = both.sum(axis=1)
        moved = np.einsum("nj,njc->nc", both, poses[t, :, :2] - poses[source, :, :2]) / np.maximum(shared, 1)[:, None]
        poses[t, j] = poses[source, j]
        poses[t, j, :2] += moved
        known[t, j] = seen[t].sum(axis=1) >= seen[source].sum(axis=1) * 0.7
    return known


def guess_joints(poses: np.ndarray, known: np.ndarray) -> None:
    """Place the joints that are still unknown, in place. Every frame must have a shoulder and a hip.

    A hidden joint is most often behind its twin, so it copies the twin's bone. With both hidden, the limb hangs.
    """
    points = poses[..., :2]
    for pair in (SHOULDERS, HIPS):
        if not known[:, pair].all():
            points[:, pair] = np.where(known[:, pair, None], points[:, pair], points[:, pair][:, ::-1])
    neck = points[:, SHOULDERS].mean(axis=1, keepdims=True)
    down = points[:, HIPS].mean(axis=1, keepdims=True) - neck
    for pair, parents, length in _LIMBS:
        here = known[:, pair, None]
        if not here.all():
            bones = points[:, pair] - points[:, parents]
            guess = points[:, parents] + np.where(here[:, ::-1], bones[:, ::-1], length * down)
            points[:, pair] = np.where(here, points[:, pair], guess)
    if not known[:, FACE].all():
        _guess_face(points[:, FACE], known[:, FACE, None], neck - _NECK * down)
    poses[..., 2][~known] = GUESSED


def _guess_face(face: np.ndarray, known: np.ndarray, above_neck: np.ndarray) -> None:
    count = known.sum(axis=1, keepdims=True)
    centre = np.where(count > 0, (face * known).sum(axis=1, keepdims=True) / np.maximum(count, 1), above_neck)
    twins = [0, 2, 1, 4, 3]
    face[:] = np.where(known, face, np.where(known[:, twins], face[:, twins], centre))
