"""Version 1's branches and generator."""

import torch
from torch import Tensor, nn

from training.models.config import ModelConfig
from training.models.hypergraph import SpatialConv
from training.models.layers import Upright, mean_and_spread, temporal, time_shares
from training.models.lugan import Compose, Transforms
from training.models.normalise import Normalised
from training.models.v1.experts import EXPERTS, Experts
from training.models.v1.measures import Measures
from training.models.v1.statistics import LABELS, Statistics

JOINT_WIDTH, FRAME_WIDTH, VIEW_WIDTH, HEAD_WIDTH, GENERATOR_WIDTH = 4, 64, 16, 160, 64
WHOLE_BODY = 2  # a pair of experts in each branch reads the whole body
STEP = 2  # the networks read every second frame


def _head(inputs: int, outputs: int) -> nn.Sequential:
    hidden = [nn.Linear(inputs, HEAD_WIDTH), nn.BatchNorm1d(HEAD_WIDTH), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Linear(HEAD_WIDTH, outputs), nn.Unflatten(1, (WHOLE_BODY, -1)))


class Learned(nn.Module):
    """Hypergraph convolution, then convolutions over time: a pose and its measures → [N, WHOLE_BODY, size]."""

    pairs: Tensor

    def __init__(self, levels: tuple[str, ...], size: int) -> None:
        super().__init__()
        inputs, width = Measures.SIZE + 9 * JOINT_WIDTH, FRAME_WIDTH
        self.spatial = SpatialConv(2, JOINT_WIDTH, levels)
        self.register_buffer("pairs", nn.functional.one_hot((torch.arange(17) + 1) // 2).T.float(), persistent=False)
        self.frame = nn.Sequential(nn.BatchNorm1d(inputs), temporal(inputs, width, 1), nn.ReLU())
        self.early = nn.Sequential(temporal(width, width, 3, 2), nn.ReLU())
        self.late = nn.Sequential(temporal(width, width, 3, 2), nn.ReLU())
        self.norm = nn.BatchNorm1d(inputs + 2 * width)
        self.head = _head(inputs + 2 * width, WHOLE_BODY * size)

    def forward(self, pose: Tensor, measures: Tensor, weight: Tensor) -> Tensor:
        # Both sides share their weights, so adding each pair's features hides which side the estimator called left.
        x = torch.cat([measures, (self.pairs @ self.spatial(pose)).flatten(1, 2)], 1)
        early = self.early(self.frame(x) * weight)
        means = [part @ time_shares(weight, part.shape[-1]) for part in (x, early, self.late(early))]
        return self.head(self.norm(torch.cat(means, 1).squeeze(-1)))


class SourceBranch(nn.Module):
    """Pose [N, 2, 17, T] → [N, experts, size]: those that read statistics, and those that learn their features."""

    noise_size = len(LABELS)

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        super().__init__()
        size = outputs // (len(EXPERTS) + WHOLE_BODY)
        self.upright, self.measures = Upright(), Measures()
        self.statistics = Statistics(config.preparation, STEP)
        self.experts = Experts(size)
        self.learned = Learned(config.levels, size)

    def forward(self, body: Normalised, noise: Tensor | None = None) -> Tensor:
        weight = body.weight
        pose, lean = self.upright(body.pose, time_shares(weight, weight.shape[-1]))
        # Measures can be averaged over frames, but not poses: an estimator may swap the legs from one to the next.
        measures = nn.functional.avg_pool1d(self.measures(pose), STEP, ceil_mode=True)
        pose, weight = pose[..., ::STEP].contiguous(), weight[..., ::STEP]
        experts = self.experts(self.statistics(pose, lean[:, 0], measures, weight), noise)
        return torch.cat([experts, self.learned(pose, measures, weight)], 1)


class GenerativeBranch(nn.Module):
    """Generated views [N, V, 2, 17, T] → [N, WHOLE_BODY, size]: a head of its own for each view, then one trunk."""

    noise_size, views = 0, None

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        super().__init__()
        views, inputs = len(config.views), 2 * Measures.SIZE
        self.measures = Measures()
        self.norm = nn.BatchNorm1d(views * inputs, eps=1e-7)
        self.heads = nn.Sequential(temporal(views * inputs, views * VIEW_WIDTH, 1, groups=views), nn.ReLU())
        self.trunk = _head(views * VIEW_WIDTH, outputs)

    def forward(self, views: Tensor, body: Normalised, noise: None = None) -> Tensor:
        views, weight, count = views[..., ::3], body.weight[..., ::3], views.shape[1]
        measures = self.measures(views.flatten(0, 1)).reshape(-1, count * Measures.SIZE, views.shape[-1])
        by_view = mean_and_spread(measures, weight).unflatten(1, (2, count, -1)).transpose(1, 2).flatten(1)
        return self.trunk(self.heads(self.norm(by_view).T[None])[0].T)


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

    def forward(self, body: Normalised, views: None = None) -> Transforms:
        pose, weight = body.pose[..., ::STEP], body.weight
        frames = self.encoder(torch.cat([self.measures(pose), pose.flatten(1, 2)], 1))
        clip = (frames @ time_shares(weight, frames.shape[-1])).squeeze(-1)
        return Transforms(self.compose(self.factors(self.fuse(clip)).unflatten(1, (-1, 2, 3, 3))))
