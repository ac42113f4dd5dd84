"""Small networks that each know a person by one side of them: the legs, the arms, the build, the rhythm.

One network that saw everything would lean on the few cues that are sharpest in training, and those are the first to
fail under another pose estimator. Experts that must each manage alone keep the weaker cues too, and a coat or a bag
misleads only some of them.
"""

from itertools import product

import torch
from torch import Tensor, nn

from training.models.layers import temporal
from training.models.v1.statistics import LABELS

WIDTH = 144
OUTLIER = 5  # standard deviations

_TORSO = "head trunk width"
_SUBJECTS = (  # kinds of statistics, and parts of the body
    ("mean spread near", "arms"),
    ("mean spread", "legs"),
    ("mean spread", _TORSO),
    ("mean spread near rhythm", "legs"),
    ("mean spread near", f"arms {_TORSO}"),
    ("mean spread near", f"legs {_TORSO}"),
)
EXPERTS = tuple(subject for subject in _SUBJECTS for _ in range(2))  # each of a pair learns from other clips
_VIEW = (("clip", "whole"), ("mean", "width"))  # every expert reads these, which tell it where the camera is


def _reads(kinds: str, parts: str) -> list[int]:
    wanted = {*_VIEW, *product(kinds.split(), ["whole", *parts.split()])}
    return [index for index, label in enumerate(LABELS) if label in wanted]


class Experts(nn.Module):
    """Statistics [N, len(LABELS)] → [N, len(EXPERTS), size]."""

    chosen: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        reads, count = [_reads(*expert) for expert in EXPERTS], len(EXPERTS)
        most = max(map(len, reads))  # the others repeat theirs, so that all run as one grouped layer
        chosen = [read[index % len(read)] for read in reads for index in range(most)]
        self.register_buffer("chosen", torch.tensor(chosen), persistent=False)
        self.norm = nn.BatchNorm1d(len(LABELS), eps=1e-7)
        self.norm.requires_grad_(False)  # a learned scale could outgrow the noise
        self.layers = nn.Sequential(
            temporal(count * most, count * WIDTH, 1, groups=count),
            nn.ReLU(),
            nn.Conv1d(count * WIDTH, count * size, 1, groups=count),
        )

    def forward(self, statistics: Tensor, noise: Tensor | None) -> Tensor:
        scores = self.norm(statistics).clamp(-OUTLIER, OUTLIER)
        if noise is not None:
            scores = scores + noise
        # With the clips along the convolution's axis, each expert's layer is one matrix product.
        return self.layers(scores.T[self.chosen][None])[0].T.unflatten(1, (len(EXPERTS), -1))
