"""Small layers over time that the networks share."""

import math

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
    scores = weight * math.log(1001)  # padding counts a little, so that no clip is without frames
    return (scores[..., ::step] if step > 1 else scores).softmax(-1).mT


def mean_and_spread(x: Tensor, weight: Tensor) -> Tensor:
    """[N, C, T] → [N, 2C], over the real frames."""
    shares = time_shares(weight, x.shape[-1])
    mean = x @ shares
    return torch.cat([mean, (x - mean).abs() @ shares], 1).squeeze(-1)


class Upright(nn.Module):
    """Turns a pose [N, 2, 17, T] so that the body's mean axis is vertical. Also gives the sine of it, [N, 1, 1]."""

    turn: Tensor

    def __init__(self) -> None:
        super().__init__()
        joint = torch.eye(17)
        up = joint[5:7].mean(0) - joint[13:].mean(0)
        turn = torch.kron(torch.tensor([[0.0, 1, -1, 0], [-1, 0, 0, -1]]), up[:, None])  # cos, sin, -sin, cos
        self.register_buffer("turn", turn, persistent=False)

    def forward(self, pose: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
        turn = shares.mT @ pose.flatten(1, 2).mT @ self.turn
        turn = turn / torch.linalg.vector_norm(turn[..., :2], dim=-1, keepdim=True).clamp(min=1e-6)
        return (turn.view(-1, 2, 2) @ pose.flatten(2)).view_as(pose), turn[..., 1:2]


def cadence_waves(hertz: Tensor, seconds: Tensor) -> Tensor:
    """[T, 2 × frequencies]: for each, two orthonormal waves that hold no constant and no trend."""
    phase = 2 * math.pi * hertz[:, None] * seconds
    columns = torch.stack([torch.ones_like(phase), seconds.expand_as(phase), phase.cos(), phase.sin()], -1)
    return torch.linalg.qr(columns).Q[..., 2:].permute(1, 2, 0).flatten(1)
