"""Small layers over time that the networks share."""

import torch
from torch import Tensor, nn


def temporal(inputs: int, outputs: int, frames: int, stride: int = 1, groups: int = 1) -> nn.Sequential:
    """Convolution over time and batch normalisation: [N, inputs, T] → [N, outputs, T / stride]."""
    conv = nn.Conv1d(inputs, outputs, frames, stride, (frames - 1) // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm1d(outputs))


class Residual(nn.Module):
    """ReLU(body(x) + skip(x))."""

    def __init__(self, body: nn.Module, skip: nn.Module | None = None) -> None:
        super().__init__()
        self.body, self.skip = body, skip or nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return (self.body(x) + self.skip(x)).relu()


def time_shares(weight: Tensor, frames: int) -> Tensor:
    """`Normalised.weight` [N, 1, T] → [N, frames, 1], summing to 1: `x @ shares` is the mean over real frames."""
    step = -(-weight.shape[-1] // frames)
    kept = weight[..., ::step] + 1e-3
    return (kept / kept.sum(-1, keepdim=True)).mT


def mean_and_spread(x: Tensor, weight: Tensor) -> Tensor:
    """[N, C, T] → [N, 2C], over the real frames."""
    shares = time_shares(weight, x.shape[-1])
    mean = x @ shares
    return torch.cat([mean, (x - mean).abs() @ shares], 1).squeeze(-1)


def upright(pose: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """A pose [N, 2, 17, T] turned so that the body's mean axis is vertical, and the sine of that turn [N, 1]."""
    mean = (pose.flatten(1, 2) @ time_shares(weight, pose.shape[-1])).unflatten(1, (2, 17))[..., 0]
    up = nn.functional.normalize(mean[..., 5:7].mean(-1) - mean[..., 13:].mean(-1), eps=1e-6)
    sin, cos = up[:, :1], -up[:, 1:]
    turn = torch.cat([cos, sin, -sin, cos], 1).unflatten(1, (2, 2))
    return (turn @ pose.flatten(2)).view_as(pose), sin
