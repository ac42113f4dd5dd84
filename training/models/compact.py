"""The `default` preset's networks: joints are folded into channels early, because dense layers run fastest."""

import torch
from torch import Tensor, nn

from training.models.config import ModelConfig
from training.models.hypergraph import SpatialConv
from training.models.layers import Residual, mean_and_spread, temporal, time_shares
from training.models.lugan import Compose
from training.models.measures import Measures

JOINT_WIDTH, VIEW_WIDTH, GENERATOR_WIDTH = 4, 8, 64


class Trunk(nn.Module):
    """Features per frame [N, inputs, T] → [N, outputs]. Time is halved twice."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.frame = nn.Sequential(nn.BatchNorm1d(inputs), temporal(inputs, width, 1), nn.ReLU())
        self.early = nn.Sequential(temporal(width, width, 3, 2), nn.ReLU(), Residual(temporal(width, width, 3)))
        self.late = nn.Sequential(temporal(width, width, 3, 2), nn.ReLU(), Residual(temporal(width, width, 3)))
        pooled, hidden = 2 * inputs + 2 * width, 2 * width
        self.norm = nn.BatchNorm1d(pooled)
        self.head = nn.Sequential(
            nn.Linear(pooled, hidden), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, outputs)
        )

    def forward(self, x: Tensor, weight: Tensor) -> Tensor:
        early = self.early(self.frame(x) * weight)
        late = self.late(early)
        means = [(part @ time_shares(weight, part.shape[-1])).squeeze(-1) for part in (early, late)]
        return self.head(self.norm(torch.cat([mean_and_spread(x, weight), *means], 1)))


class SourceBranch(nn.Module):
    """Pose [N, 2, 17, T] → [N, outputs]."""

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        super().__init__()
        self.measures = Measures()
        self.spatial = SpatialConv(2, JOINT_WIDTH, config.levels)
        self.trunk = Trunk(Measures.SIZE + 9 * JOINT_WIDTH, 96, outputs)
        self.pairs: Tensor
        self.register_buffer("pairs", nn.functional.one_hot((torch.arange(17) + 1) // 2).T.float(), persistent=False)

    def forward(self, pose: Tensor, weight: Tensor) -> Tensor:
        # Both sides share their weights, so adding each pair's features hides which side the estimator called left.
        learned = (self.pairs @ self.spatial(pose)).flatten(1, 2)
        return self.trunk(torch.cat([self.measures(pose), learned], 1), weight)


class GenerativeBranch(nn.Module):
    """Generated views [N, V, 2, 17, T] → [N, outputs]: a head of its own for each view, then one trunk."""

    frame_step = 2

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        super().__init__()
        views = len(config.views)
        self.measures = Measures()
        self.heads = temporal(views * Measures.SIZE, views * VIEW_WIDTH, 1, groups=views)
        self.trunk = Trunk(views * VIEW_WIDTH, 64, outputs)

    def forward(self, views: Tensor, weight: Tensor) -> Tensor:
        measures = self.measures(views.flatten(0, 1)).reshape(-1, views.shape[1] * Measures.SIZE, views.shape[-1])
        return self.trunk(self.heads(measures), weight)


class Generator(nn.Module):
    """Pose [N, 2, 17, T] → Q [N, V, 3, 3]. The pose is encoded once for all target views."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        inputs, width = Measures.SIZE + 34, GENERATOR_WIDTH
        self.measures = Measures()
        self.encoder = nn.Sequential(nn.BatchNorm1d(inputs), temporal(inputs, width, 3, 3), nn.ReLU())
        self.fuse = nn.Sequential(nn.Linear(width, 2 * width), nn.BatchNorm1d(2 * width), nn.ReLU())
        self.factors = nn.Linear(2 * width, len(config.views) * 18)
        nn.init.zeros_(self.factors.weight)
        nn.init.zeros_(self.factors.bias)
        self.compose = Compose(config.lu)

    def forward(self, pose: Tensor, weight: Tensor) -> Tensor:
        frames = self.encoder(torch.cat([self.measures(pose), pose.flatten(1, 2)], 1))
        clip = (frames @ time_shares(weight, frames.shape[-1])).squeeze(-1)
        return self.compose(self.factors(self.fuse(clip)).unflatten(1, (-1, 2, 3, 3)))
