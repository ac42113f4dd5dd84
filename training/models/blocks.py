"""ResGCN's blocks on [N, channels, 17, T]: a spatial unit, then a temporal one."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn

from training.models.hypergraph import SpatialConv
from training.models.layers import Residual

KERNEL = 9
REDUCTION = 8


def basic_block(
    inputs: int, outputs: int, levels: tuple[str, ...], stride: int = 1, kernel: int = KERNEL
) -> nn.Sequential:
    return nn.Sequential(SpatialConv(inputs, outputs, levels), _conv(outputs, outputs, kernel, stride), nn.ReLU())


def residual_block(
    inputs: int,
    outputs: int,
    levels: tuple[str, ...],
    stride: int = 1,
    kernel: int = KERNEL,
    reduction: int = REDUCTION,
) -> nn.Sequential:
    """Both units are bottlenecks."""
    narrow = outputs // reduction

    def unit(width: int, core: nn.Module, step: int) -> Residual:
        body = nn.Sequential(_conv(width, narrow), nn.ReLU(), core, _conv(narrow, outputs))
        return Residual(body, None if (width, step) == (outputs, 1) else _conv(width, outputs, stride=step))

    over_time = nn.Sequential(_conv(narrow, narrow, kernel, stride), nn.ReLU())
    return nn.Sequential(unit(inputs, SpatialConv(narrow, narrow, levels), 1), unit(outputs, over_time, stride))


def first_blocks(inputs: int, widths: Sequence[int], levels: tuple[str, ...]) -> nn.Sequential:
    """Batch normalisation of the input, a basic block, then residual blocks."""
    rest = [residual_block(before, after, levels) for before, after in pairwise(widths)]
    return nn.Sequential(nn.BatchNorm2d(inputs), basic_block(inputs, widths[0], levels), *rest)


def _conv(inputs: int, outputs: int, frames: int = 1, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, (1, frames), (1, stride), (0, frames // 2), bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))
