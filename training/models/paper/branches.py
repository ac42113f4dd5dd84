"""The recognizer's two branches: seven blocks each, of which the generative branch has the first three per view."""

import torch
from torch import Tensor, nn

from training.models.blocks import first_blocks, residual_block
from training.models.config import ModelConfig
from training.models.layers import time_shares
from training.models.normalise import Normalised

HEAD_WIDTHS = (64, 64, 32)


class Trunk(nn.Module):
    """Blocks 4 to 7, and the mean over joints and real frames: [N, inputs, 17, T] → [N, 1, outputs]."""

    def __init__(self, inputs: int, outputs: int, levels: tuple[str, ...]) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            residual_block(inputs, 128, levels, stride=2),
            residual_block(128, 128, levels),
            residual_block(128, 256, levels, stride=2),
            residual_block(256, 256, levels),
        )
        self.head = nn.Linear(256, outputs)

    def forward(self, x: Tensor, weight: Tensor) -> Tensor:
        frames = self.blocks(x).mean(2)
        return self.head((frames @ time_shares(weight, frames.shape[-1])).mT)


class SourceBranch(nn.Module):
    """Pose [N, 2, 17, T] → [N, 1, outputs]."""

    noise_size = 0

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        super().__init__()
        self.head = first_blocks(2, HEAD_WIDTHS, config.levels)
        self.trunk = Trunk(HEAD_WIDTHS[-1], outputs, config.levels)

    def forward(self, body: Normalised, noise: None = None) -> Tensor:
        return self.trunk(self.head(body.pose), body.weight)


class GenerativeBranch(nn.Module):
    """Generated views [N, V, 2, 17, T] → [N, 1, outputs]. The trunk reads the heads' joined channels, as in ResGCN."""

    noise_size, views = 0, None

    def __init__(self, config: ModelConfig, outputs: int) -> None:
        super().__init__()
        self.heads = nn.ModuleList(first_blocks(2, HEAD_WIDTHS, config.levels) for _ in config.views)
        self.trunk = Trunk(len(config.views) * HEAD_WIDTHS[-1], outputs, config.levels)

    def forward(self, views: Tensor, body: Normalised, noise: None = None) -> Tensor:
        return self.trunk(torch.cat([head(views[:, index]) for index, head in enumerate(self.heads)], 1), body.weight)
