"""Changes to how a recorded walker is built and walks, made on bones [N, T, 14, 3]."""

from dataclasses import dataclass

import torch
from torch import Tensor

from training.rng import Rng
from training.simulation import body

# Per bone of `body`: the spread between people of its relative length, mean direction and relative swing.
_LENGTH = (0.05, 0.05, 0.03, 0.03, 0.04, 0.03, *[0.03] * 8)
_POSTURE = (0.02, 0.02, 0.02, 0.025, 0.06, 0.08, 0.045, 0.045, 0.07, 0.07, 0.02, 0.02, 0.02, 0.02)
_SWING = (0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.3, 0.3, 0.3, 0.3, 0.08, 0.08, 0.08, 0.08)
_SWING_GROUP = (0, 1, 2, 3, 4, 5, 6, 6, 6, 6, 10, 10, 10, 10)
_SWING_BY_PACE = (1, 1, 0, 1, 0, 0, 3, 3, 3, 3, 0.9, 0.9, 0.7, 0.7)


@dataclass(frozen=True)
class Style:
    """A change per clip. Lengths, swings and the rate are logarithms, so that changes add up."""

    length: Tensor  # [N, 14]
    posture: Tensor  # [N, 14, 3]
    swing: Tensor  # [N, 14]
    rate: Tensor  # [N]

    @staticmethod
    def draw(count: int, rng: Rng, build: float, manner: float, repeat: int = 1) -> "Style":
        """Changes of `build` and `manner` times the spread between people, each for `repeat` clips in a row."""

        def spread(values: tuple[float, ...]) -> Tensor:
            return torch.tensor(values, device=rng.device)

        length = build * spread(_LENGTH) * rng.normal(count, body.BONES)[:, body.TWIN]
        posture = manner * spread(_POSTURE)[:, None] * rng.normal(count, body.BONES, 3)[:, body.TWIN]
        posture[:, body.LEFT_LIMBS, 2] *= -1
        swing = manner * spread(_SWING) * rng.normal(count, body.BONES)[:, _SWING_GROUP]
        rate = manner * 0.05 * rng.normal(count)
        return Style(*(part.repeat_interleave(repeat, 0) for part in (length, posture, swing, rate)))

    @staticmethod
    def paced(pace: Tensor) -> "Style":
        """Walking faster by the logarithm `pace` [N]: quicker and longer steps, and much more swing of the arms."""
        zero = pace.new_zeros(len(pace), body.BONES, 3)
        return Style(zero[..., 0], zero, pace[:, None] * pace.new_tensor(_SWING_BY_PACE), pace)

    def __add__(self, other: "Style") -> "Style":
        return Style(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def apply(self, bones: Tensor) -> Tensor:
        """All but the rate, which says how fast to play the walk."""
        lengths = body.lengths(bones)
        directions = bones / lengths
        mean = directions.mean(1, keepdim=True)
        swing = self.swing.exp()[:, None, :, None]
        directions = torch.addcmul(mean * (1 - swing) + self.posture[:, None], directions, swing)
        return directions * (lengths * self.length.exp()[:, None, :, None] / body.lengths(directions))
