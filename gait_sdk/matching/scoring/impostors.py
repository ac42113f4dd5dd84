"""Synthetic impostors: a walk with the build, posture and swing of other people, past the same camera.

How far their embeddings lie from the walk's own shows how well the model tells people apart on walks of this kind. A
model crowds everyone together on walks unlike its training data, and a few enrolled people cannot show that. The same
walk without its face or arms shows which heads of the embedding read those.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gait_sdk.matching.walks import at_most
from gait_sdk.model.info import HEAD_SIZE
from gait_sdk.prepare.clean import clean_walk
from gait_sdk.prepare.gaps import GUESSED

if TYPE_CHECKING:
    from gait_sdk.poses.sequence import PoseSequence
    from gait_sdk.sdk import GaitSDK

COUNT = 8
MOST_WALKS = 12
_PARTS = ([0, 1, 2, 3, 4], [7, 9], [8, 10], [7, 8, 9, 10])  # the joints of `measures.PARTS`
# Bones as (joint, parent, part), parents first. The hips hang from the point between them, which is joint 17.
_BONES = [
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
_LENGTH = np.array([0.06, 0.03, 0.03, 0.03, 0.04, 0.04, 0.06])
_SWING = np.array([0.0, 0.08, 0.08, 0.2, 0.3, 0.3, 0.2])
_LEAN = np.radians([0.0, 1.5, 1.5, 2.0, 3.0, 6.0, 4.0])


@dataclass(frozen=True)
class Sensitivity:
    """How the embedding moves."""

    impostors: np.ndarray  # [heads]: the squared distance, when the walk is someone else's
    shifts: np.ndarray  # [parts, D]: the mean move, when a part is missing
    noises: np.ndarray  # [parts, heads]: the squared distance that this mean leaves


def measure_sensitivity(sdk: GaitSDK, walks: Sequence[PoseSequence]) -> Sensitivity:
    """On the middle window of a few of these walks."""
    preparation, clips = sdk.info.preparation, []
    for row in at_most(np.arange(len(walks)), MOST_WALKS):
        poses = clean_walk(walks[row], preparation)
        middle = poses[max(0, len(poses) - preparation.window) // 2 :][: preparation.window]
        if len(middle) < preparation.fps:  # resampling may have left it just under the shortest that is embedded
            middle = np.concatenate([middle, middle[::-1]])
        variants = np.concatenate([np.repeat(middle[None], 1 + len(_PARTS), 0), impostors(middle)])
        variants[:, middle[..., 2] <= np.float32(GUESSED)] = 0  # a joint that nobody saw is the same for everyone
        for variant, joints in zip(variants[1:], _PARTS, strict=False):
            variant[:, joints] = 0
        clips += list(variants)
    vectors = sdk.embed(clips, preparation.fps).reshape(len(clips) // len(variants), len(variants), -1, HEAD_SIZE)
    moves = vectors[:, 1:] - vectors[:, :1]
    parts, others = moves[:, : len(_PARTS)], np.square(moves[:, len(_PARTS) :]).sum(-1).mean(1) + 1e-9
    shifts = parts.sum(0) / (len(parts) + 1)  # shrunk, so that a few walks do not explain themselves away
    noises = np.square(parts - shifts).sum(-1).mean(0)
    typical = np.exp(np.log(others.sum(1)).mean())  # a crowded walk must count more than in a plain mean
    return Sensitivity(others.mean(0) * typical / others.sum(1).mean(), shifts.reshape(len(_PARTS), -1), noises)


def impostors(clip: np.ndarray) -> np.ndarray:
    """A cleaned clip [T,17,3] → [COUNT,T,17,3]. The changes are the same at every call."""
    length, swing, lean = np.random.default_rng(0).choice([-1.0, 1.0], (3, COUNT, 1, len(_LENGTH)))
    stretch, swing = (1 + _LENGTH * length) * np.exp(1j * _LEAN * lean), 1 + _SWING * swing
    points = clip[..., 0] + 1j * clip[..., 1]
    points = np.column_stack([points, points[:, 11:13].mean(1)])
    changed = np.repeat(points[None], COUNT, 0)
    for joint, parent, part in _BONES:
        bone = points[:, joint] - points[:, parent]
        turn = np.angle(bone * bone.mean().conj())
        swung = bone * np.exp(1j * turn * (swing[..., part] - 1))
        changed[..., joint] = changed[..., parent] + stretch[..., part] * swung
    others = np.repeat(clip[None], COUNT, 0)
    others[..., 0], others[..., 1] = changed[..., :17].real, changed[..., :17].imag
    return others
