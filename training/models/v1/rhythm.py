"""How fast someone steps, read from the spectrum of their swinging limbs."""

import math

import torch
from torch import Tensor, nn

from training.models.layers import cadence_waves, time_shares
from training.models.v1.measures import SOFTENING

STEPS_PER_SECOND = (1.15, 2.7)
BINS = 24
SHARPNESS = 20


class Rhythm(nn.Module):
    """Pose [N, 2, 17, T] → [N, SIZE]: for each cadence, how well it fits the strides, the steps, and both.

    Seen from the front, only the difference from left to right shows the stride. Where an estimator swaps the sides,
    only its length, which repeats at every step, is left.
    """

    SIZE = 3 * BINS
    apart: Tensor
    strides: Tensor
    steps: Tensor

    def __init__(self, frames: int, fps: float) -> None:
        super().__init__()
        joint = torch.eye(17)
        cadences = torch.linspace(math.log(STEPS_PER_SECOND[0]), math.log(STEPS_PER_SECOND[1]), BINS).exp()
        seconds = torch.arange(frames) / fps
        self.register_buffer("apart", joint[5::2] - joint[6::2], persistent=False)
        self.register_buffer("strides", cadence_waves(cadences / 2, seconds), persistent=False)
        self.register_buffer("steps", cadence_waves(cadences, seconds), persistent=False)

    def forward(self, pose: Tensor, weight: Tensor) -> Tensor:
        apart, shares = self.apart @ pose, time_shares(weight, pose.shape[-1])
        x, y = apart.unbind(1)
        sizes = torch.cat([(x * x + y * y + SOFTENING).sqrt(), y[:, -2:].abs()], 1)
        strides, steps = (
            _fit((signals - signals @ shares) * weight, waves)
            for signals, waves in ((apart.flatten(1, 2), self.strides), (sizes, self.steps))
        )
        both = strides + 0.5 * steps
        return torch.cat([strides, steps, (SHARPNESS * both / (both.amax(1, keepdim=True) + 1e-4)).softmax(1)], 1)


def _fit(signals: Tensor, waves: Tensor) -> Tensor:
    """[N, C, T] → [N, BINS]. Each signal adds the square of the share of its variance that a frequency explains."""
    first, second = (signals @ waves).chunk(2, -1)
    explained = (first * first + second * second) / ((signals * signals).sum(-1, keepdim=True) + 2e-4)
    return (explained * explained).sum(1)
