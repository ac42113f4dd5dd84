"""Invent strangers who walk past the same camera: one walk, with the build, posture and swing of other people.

How far their embeddings lie from the walk's own shows how well the model tells people apart on walks of this kind.
"""

from collections.abc import Sequence

import numpy as np

from gait_sdk.matching.distances import log_distances
from gait_sdk.matching.quality import assess
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.prepare.clean import clean_walk
from gait_sdk.sdk import GaitSDK

COUNT = 4
MOST_WALKS = 200
# Strides a second. A window barely holds the slower, and few people stroll more slowly than the faster.
SLOW_STRIDES = (0.55, 0.7)
SLOW_CROWDING = 0.25  # log distance
# Bones as (joint, parent, part), parents first. The hips hang from the point between them, which is joint 17.
BONES = [
    *[(hip, 17, 0) for hip in (11, 12)],
    *[(joint + side, parent + side, part) for side in (0, 1) for joint, parent, part in [(13, 11, 1), (15, 13, 2)]],
    *[
        (joint + side, parent + side, part)
        for side in (0, 1)
        for joint, parent, part in [(5, 11, 3), (7, 5, 4), (9, 7, 5)]
    ],
    *[(face, 6 - face % 2, 6) for face in range(5)],
]
# For pelvis, thigh, shin, trunk, upper arm, forearm and neck: the spread between people.
LENGTH = np.array([0.06, 0.03, 0.03, 0.03, 0.04, 0.04, 0.06])
SWING = np.array([0.0, 0.08, 0.08, 0.2, 0.3, 0.3, 0.2])
LEAN = np.radians([0.0, 1.5, 1.5, 2.0, 3.0, 6.0, 4.0])


def lookalike_distances(sdk: GaitSDK, walks: Sequence[PoseSequence]) -> np.ndarray:
    """The mean log distance of a walk's lookalikes, over its middle window. Of many walks, a sample is measured."""
    preparation, clips = sdk.info.preparation, []
    for row in np.random.default_rng(0).permutation(len(walks))[:MOST_WALKS]:
        poses = clean_walk(walks[row], preparation)
        middle = poses[max(0, len(poses) - preparation.window) // 2 :][: preparation.window]
        clips += [middle, *lookalikes(middle)]
    vectors = sdk.embed(clips, preparation.fps).reshape(len(clips) // (COUNT + 1), COUNT + 1, -1)
    return np.array([log_distances(each[:1], each[1:]).mean() for each in vectors])


def slow_crowding(walk: PoseSequence) -> float:
    """How much closer strangers come than the lookalikes show, since those keep the walk's rhythm.

    Strides far slower than usual, as when `fps` is too low, make everyone's rhythm look alike.
    """
    return float(np.interp((assess(walk).cadence or 2) / 2, SLOW_STRIDES, [SLOW_CROWDING, 0]))


def lookalikes(clip: np.ndarray) -> np.ndarray:
    """A cleaned clip [T,17,3] → [COUNT,T,17,3]. The changes are the same at every call."""
    length, swing, lean = np.random.default_rng(0).choice([-1.0, 1.0], (3, COUNT, 1, len(LENGTH)))
    stretch, swing = (1 + LENGTH * length) * np.exp(1j * LEAN * lean), 1 + SWING * swing
    points = clip[..., 0] + 1j * clip[..., 1]
    points = np.column_stack([points, points[:, 11:13].mean(1)])
    changed = np.repeat(points[None], COUNT, 0)
    for joint, parent, part in BONES:
        bone = points[:, joint] - points[:, parent]
        turn = np.angle(bone * bone.mean().conj())
        swung = bone * np.exp(1j * turn * (swing[..., part] - 1))
        changed[..., joint] = changed[..., parent] + stretch[..., part] * swung
    others = np.repeat(clip[None], COUNT, 0)
    others[..., 0], others[..., 1] = changed[..., :17].real, changed[..., :17].imag
    return others
