"""LUGAN's conditional discriminators, which only training uses."""

import torch
from torch import Tensor, nn

from training.models import paper
from training.models.config import ModelConfig
from training.models.layers import mean_and_spread

WIDTH = 64


class CompactDiscriminator(nn.Module):
    """Scores [N, C] for candidates [N, C, 2, 17, T], given the source pose and the target view [N].

    It is weak on purpose: a sharper one wins outright, and then no longer guides the generator.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Conv1d(34, WIDTH, 3, 2, 1), nn.LeakyReLU(0.2))
        self.candidate, self.source = nn.Linear(2 * WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, 2 * WIDTH)
        self.scores = nn.Sequential(nn.LeakyReLU(0.2), nn.Linear(2 * WIDTH, len(config.views)))

    def forward(self, candidates: Tensor, weights: Tensor, source: Tensor, weight: Tensor, view: Tensor) -> Tensor:
        codes = self._encode(candidates.flatten(0, 1), weights.flatten(0, 1)).unflatten(0, candidates.shape[:2])
        by_view = self.scores(self.candidate(codes) + self.source(self._encode(source, weight))[:, None])
        return by_view[torch.arange(len(view), device=view.device), :, view]

    def _encode(self, pose: Tensor, weight: Tensor) -> Tensor:
        frames = self.encoder(pose.flatten(1, 2))
        return mean_and_spread(frames, weight)


DISCRIMINATORS = {"default": CompactDiscriminator, "paper": paper.Discriminator}
