"""The recognizer's two branches: part heads on the walk as it was filmed, and on its generated front and side."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from training.models.blocks import basic_block, residual_block
from training.models.config import ModelConfig
from training.models.default import generator
from training.models.default.heads import PartHeads
from training.models.default.signals import FRAME_STEP, GENERATED_GROUPS, SOURCE_GROUPS
from training.models.default.statistics import Statistics
from training.models.layers import Upright, time_shares
from training.models.normalise import GUESSABLE, Normalised

BLOCK_WIDTH, BLOCK_KERNEL, BLOCK_REDUCTION = 16, 3, 2

# What each head reads, in the embedding's order: topics of `Statistics`, and `blocks` for the hypergraph's features.
SOURCE_HEADS = (
    "legs steps",
    "legs strides",
    "legs strides cadence",
    "legs steps cadence",
    "legs head trunk strides",
    "arms swing",
    "arms swing cadence",
    "arms head",
    "arms head trunk",
    "arms head trunk sway",
    "head trunk sway",
    "head trunk sway cadence",
)
GENERATIVE_HEADS = (
    "legs head trunk steps sway",
    "arms head trunk",
    "upper_blocks head trunk",
    "lower_blocks legs trunk",
)
_JOINTS = {"upper_blocks": range(11), "lower_blocks": (5, 6, *range(11, 17))}


class Hypergraph(nn.Module):
    """The paper's blocks on [N, inputs, 17, T], and each joint's mean over time: [N, 1, BLOCK_WIDTH × 17]."""

    def __init__(self, inputs: int, levels: tuple[str, ...]) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            basic_block(inputs, BLOCK_WIDTH, levels, stride=2, kernel=BLOCK_KERNEL),
            residual_block(BLOCK_WIDTH, BLOCK_WIDTH, levels, kernel=BLOCK_KERNEL, reduction=BLOCK_REDUCTION),
        )

    def forward(self, poses: Tensor, weight: Tensor) -> Tensor:
        frames = self.blocks(poses).flatten(1, 2)
        return time_shares(weight, frames.shape[-1]).mT @ frames.mT


class _Branch(nn.Module):
    """Heads that read some statistics, then facts about the clip, then the hypergraph's features if any head does."""

    def __init__(self, statistics: Statistics, heads: Sequence[str], facts: int, blocks: Hypergraph | None) -> None:
        super().__init__()
        self.statistics, self.hypergraph = statistics, blocks
        first = statistics.size + facts
        topics: Mapping[str, Sequence[int]] = statistics.topics | {
            name: [first + 17 * channel + joint for channel in range(BLOCK_WIDTH if blocks else 0) for joint in joints]
            for name, joints in _JOINTS.items()
        }
        always = {*topics["view"], *range(statistics.size, first)}
        self.heads = PartHeads([sorted(always.union(*(topics[topic] for topic in head.split()))) for head in heads])
        self.noise_size = len(self.heads.chosen)


class SourceBranch(_Branch):
    """→ [N, heads, 16]. Without generated views, it takes over the generative branch's heads and blocks."""

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        preparation, alone = config.preparation, not config.views
        statistics = Statistics(2, -(-preparation.window // FRAME_STEP), preparation.fps / FRAME_STEP, SOURCE_GROUPS)
        blocks = Hypergraph(2, config.levels) if alone and config.blocks else None
        super().__init__(statistics, SOURCE_HEADS + alone * GENERATIVE_HEADS, 2 + len(GUESSABLE), blocks)
        self.upright = Upright()

    def forward(self, body: Normalised, noise: Tensor | None = None) -> Tensor:
        shares = time_shares(body.weight, body.weight.shape[-1])
        pose, lean = self.upright(body.pose, shares)
        facts = [lean, body.weight.mean(-1, keepdim=True), shares.mT @ body.guessed().mT]
        features = [*self.statistics(pose, shares.mT), *facts]
        if self.hypergraph:
            features.append(self.hypergraph(pose[..., :: generator.STEP], body.weight))
        return self.heads(features, noise)


class GenerativeBranch(_Branch):
    """The generated views [N, 2, 2, 17, T] nearest to the side and to the front → [N, heads, 16].

    Its hypergraph blocks read them together with the source.
    """

    views: Tensor

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        preparation, step = config.preparation, FRAME_STEP * generator.STEP
        statistics = Statistics(3, -(-preparation.window // step), preparation.fps / step, GENERATED_GROUPS)
        blocks = Hypergraph(5, config.levels) if config.blocks else None
        super().__init__(statistics, GENERATIVE_HEADS, 1, blocks)
        nearest = [min(config.views, key=lambda view: abs(view - angle)) for angle in (90, 0)]
        self.register_buffer("views", torch.tensor([*map(config.views.index, nearest)]), persistent=False)

    def forward(self, views: Tensor, body: Normalised, noise: Tensor | None = None) -> Tensor:
        shares = time_shares(body.weight, views.shape[-1])
        solid = views.flatten(1, 2)[:, :3]  # both axes of the side view, and the front view's width
        features = [*self.statistics(solid, shares.mT), body.weight.mean(-1, keepdim=True)]
        if self.hypergraph:
            features.append(self.hypergraph(torch.cat([body.pose[..., :: generator.STEP], solid], 1), body.weight))
        return self.heads(features, noise)
