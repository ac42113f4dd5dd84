"""Recorded 3D walkers as a bank to draw clips from, retargeted to pose estimators' proportions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from training.rng import Rng
from training.simulation import body
from training.simulation.motion import Motion
from training.simulation.walkers import Walkers

KEEP = 0.5  # of a person's deviation from their set's mean: depth sensors exaggerate how people differ


class MotionBank:
    """Every walk's bones end to end, grouped by person."""

    def __init__(self, sets: Sequence[Motion], device: torch.device) -> None:
        def joined(parts: list[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(parts)).to(device)

        self.bones = torch.cat([body.to_bones(motion.joints) for motion in sets]).flatten(1).to(device)
        self.length = joined([motion.length.astype(np.int64) for motion in sets])
        self.start = self.length.cumsum(0) - self.length
        self.fps = joined([np.full(len(motion.length), motion.fps, np.float32) for motion in sets])
        labels = joined([np.unique(m.subject, return_inverse=True)[1] + (i << 32) for i, m in enumerate(sets)])
        self.by_person = labels.argsort(stable=True)
        self.walks = labels.unique(return_counts=True)[1]
        self.first = self.walks.cumsum(0) - self.walks

    def pick(self, people: int, takes: int, rng: Rng) -> Tensor:
        """Walks [people × takes]. People come in pairs who share a walker, so only their new style tells them apart."""
        walker = torch.arange(people, device=rng.device) // 2
        person = rng.shuffled(len(self.walks))[walker % len(self.walks), None]
        return self.by_person[self.first[person] + rng.integers(1 << 30, people, takes) % self.walks[person]].flatten()

    def play(self, walks: Tensor, seconds: Tensor, rng: Rng) -> Tensor:
        """Bones [N, T, 14, 3] at the times [N, T], from a random place in each walk."""
        last = self.length[walks, None] - 1
        frames = seconds * self.fps[walks, None]
        frames = frames + rng.uniform(0, 1, len(walks), 1) * (last - frames[:, -1:]).clamp(min=0)
        frames = torch.minimum(frames, last - 1e-3)
        before = self.start[walks, None] + frames.long()
        return torch.lerp(self.bones[before], self.bones[before + 1], frames.frac()[..., None]).unflatten(-1, (-1, 3))


def retarget(motion: Motion) -> Motion:
    """Move a set's mean lengths, posture, swing and cadence to those of the simulator, which follows estimators."""
    target = Walkers.draw(64, Rng(0)).play(torch.arange(120).expand(64, -1) / motion.fps)
    walks = [body.to_bones(walk) for walk in motion.walks()]
    own = [_summary(walk) for walk in walks]
    (length, posture, swing, cadence), (to_length, to_posture, to_swing, to_cadence) = (
        [torch.stack(part).mean(0) for part in zip(*summaries, strict=True)]
        for summaries in (own, [_summary(walk) for walk in target])
    )
    moved = []
    for walk, (own_length, own_posture, _, _) in zip(walks, own, strict=True):
        movement = (walk / body.lengths(walk) - own_posture) * to_swing / swing
        directions = to_posture + KEEP * (own_posture - posture) + movement
        moved.append(directions / body.lengths(directions) * to_length * (own_length / length) ** KEEP)
    return replace(motion, joints=body.to_joints(torch.cat(moved)), fps=motion.fps * float(to_cadence / cadence))


def _summary(bones: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """A walk's lengths [14, 1], posture [14, 3], swing [14, 3] and strides per frame."""
    lengths = body.lengths(bones)
    directions = bones / lengths
    left, right = directions[:, body.THIGHS, 0].T
    apart = left - right
    cadence = torch.fft.rfft(apart - apart.mean(), 2048).abs().argmax() / 2048
    return lengths.median(0).values, directions.mean(0), directions.std(0) + 1e-4, cadence
