"""What our speed is compared with: a network of GaitGraph's shape and cost. Its weights are random."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from gait_sdk.model.info import EMBEDDING_SIZE


@dataclass(frozen=True)
class BaselineConfig:
    """0.3 M parameters and 138 M multiply-adds a clip."""

    widths: tuple[int, ...] = (64, 64, 32, 128, 128, 256, 256)
    halving_blocks: tuple[int, ...] = (4, 6)
    reduction: int = 8
    kernel: int = 9
    hops: int = 3


class SumOverHops(nn.Module):
    """Σₖ Xₖ Aₖ: [N, hops × C, T, 17] to [N, C, T, 17]."""

    def __init__(self, hops: int) -> None:
        super().__init__()
        self.graphs = nn.Parameter(torch.randn(hops, 17, 17).softmax(1))

    def forward(self, x: Tensor) -> Tensor:
        per_joint = x.unflatten(1, (len(self.graphs), -1)).movedim(1, 3).flatten(3)
        return per_joint @ self.graphs.flatten(0, 1)


class Residual(nn.Module):
    def __init__(self, shortcut: list[nn.Module], *layers: nn.Module) -> None:
        super().__init__()
        self.shortcut, self.layers = nn.Sequential(*shortcut), nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return (self.shortcut(x) + self.layers(x)).relu()


class GaitGraph(nn.Sequential):
    """Clips [N, 60, 17, 3] to [N, 256], as our models do, so that every engine runs it."""

    def __init__(self) -> None:
        self.config = config = BaselineConfig()
        first = config.widths[0]
        layers = [
            nn.BatchNorm2d(3),
            *self._spatial(3, first),
            nn.ReLU(),
            *_over_time(first, first, config.kernel),
            nn.ReLU(),
        ]
        for block, (before, width) in enumerate(pairwise(config.widths), start=2):
            neck, stride = width // config.reduction, 2 if block in config.halving_blocks else 1
            layers.append(_bottleneck(before, neck, width, 1, self._spatial(neck, neck)))
            layers.append(_bottleneck(width, neck, width, stride, _over_time(neck, neck, config.kernel, stride)))
        super().__init__(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(config.widths[-1], EMBEDDING_SIZE))

    def _spatial(self, before: int, width: int) -> list[nn.Module]:
        return [nn.Conv2d(before, self.config.hops * width, 1), SumOverHops(self.config.hops), nn.BatchNorm2d(width)]

    def forward(self, poses: Tensor) -> Tensor:
        return nn.functional.normalize(super().forward(poses.movedim(3, 1).contiguous()))


def _over_time(before: int, width: int, kernel: int = 1, stride: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(before, width, (kernel, 1), stride=(stride, 1), padding=((kernel - 1) // 2, 0))
    return [convolution, nn.BatchNorm2d(width)]


def _bottleneck(before: int, neck: int, width: int, stride: int, middle: list[nn.Module]) -> Residual:
    shortcut = _over_time(before, width, stride=stride) if before != width or stride > 1 else []
    return Residual(shortcut, *_over_time(before, neck), nn.ReLU(), *middle, nn.ReLU(), *_over_time(neck, width))
