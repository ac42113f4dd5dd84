"""Invented people: a build and a manner of walking, drawn from the population and played as bone vectors."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from training.rng import Rng
from training.simulation import body
from training.simulation.angles import ANGLES, ARM_SWING, TERMS, to_directions, waves
from training.simulation.population import BY_GIRTH, CADENCE, HABITS, STOOP, SWING, WHIMS, population, posture

GRAVITY = 9.81
OWN_PACE = 0.09  # the spread between people of the logarithm of their usual speed
LEFT_SWING = 0.08  # most people swing the left arm further
ASYMMETRY = 0.6  # of that fitted to a stride or two, of which the rest does not repeat
STRIDE_NOISE = 0.35  # how far angles wander within a walk, in spreads between people
TIMING_NOISE = 0.012  # s

_KIND_OF_BONE = (0, 1, 2, 3, 4, 5, 6, 6, 7, 7, 8, 8, 9, 9)
_GROWTH = (1.1, 1.05, 0.25, 0.95, 0.7, 0.3, *[1.05] * 4, *[1.2] * 4)  # a child's head is large, and its legs short


@dataclass(frozen=True)
class Walkers:
    manner: Tensor  # [N, side, value], as `population` describes
    lengths: Tensor  # [N, bone]

    @staticmethod
    def draw(people: int, rng: Rng, ages: float = 0.0, variety: float = 1.0) -> "Walkers":
        """Adults, but for a share `ages` of children and as many old people. `variety` scales the fitted spread."""
        fitted, device = population(rng.device), rng.device
        build = rng.normal(people, len(fitted.build)) @ fitted.build.T
        child, old = (rng.chance(ages, people, 1) * rng.uniform(0.3, 1, people, 1) for _ in range(2))
        old = old * (child == 0)
        growth = build[:, _KIND_OF_BONE] - 0.45 * child * build.new_tensor(_GROWTH)
        shared = fitted.mean + posture(BY_GIRTH, device) * build[:, -1:] / fitted.build[-1].norm()
        shared += old * (posture(STOOP, device) - 0.4 * fitted.by_pace)
        manner = shared[:, None] + _deviations(people, variety, rng)
        manner[..., SWING] += manner.new_tensor([LEFT_SWING, -LEFT_SWING])
        walkers = Walkers(manner, build.new_tensor(body.TYPICAL_LENGTHS) * growth.exp())
        return walkers.paced(variety * OWN_PACE * rng.normal(people))

    def __getitem__(self, rows: Tensor | slice | list[int]) -> "Walkers":
        return Walkers(self.manner[rows], self.lengths[rows])

    def varied(self, takes: int, drift: float, rng: Rng, whims: float = 0.0, variety: float = 1.0) -> "Walkers":
        """`takes` rows for each one here, whose manners differ by `drift` times the spread between people."""
        manner, lengths = (part.repeat_interleave(takes, 0) for part in (self.manner, self.lengths))
        change = whims * posture(WHIMS, rng.device) * rng.normal(*manner.shape)
        change += drift * _deviations(len(manner), variety, rng)
        change[..., CADENCE] *= 0.6  # at a given speed, cadence is among the steadiest of traits
        return Walkers(manner + change, lengths)

    def paced(self, pace: Tensor) -> "Walkers":
        """Faster by the logarithm `pace` [N]."""
        return replace(self, manner=self.manner + pace[:, None, None] * population(pace.device).by_pace)

    def steps_per_second(self) -> Tensor:
        return self.manner[:, 0, CADENCE].exp() * (2 * GRAVITY / self.lengths[:, body.LEGS].sum(1)).sqrt()

    def play(self, seconds: Tensor, rng: Rng | None = None) -> Tensor:
        """Bones [N, T, 14, 3] at the times [N, T]. With `rng`, no two strides are quite alike."""
        curves = self.manner[..., :SWING].unflatten(-1, (len(ANGLES), TERMS)).clone()
        curves[:, :, ARM_SWING, 1:] *= self.manner[..., SWING, None, None].exp().clamp(max=36)
        curves[:, 1] *= curves.new_tensor([1, *[(-1) ** (term % (TERMS // 2) + 1) for term in range(TERMS - 1)]])
        count, frames = seconds.shape
        timing = wander = seconds.new_zeros(())
        if rng:
            knots = math.ceil(float(seconds[0, -1] - seconds[0, 0]) / 0.6) + 2
            blend = interpolation(knots, frames, rng.device)
            spread = population(rng.device).spread + posture(WHIMS, rng.device)
            timing = TIMING_NOISE * rng.normal(count, knots) @ blend
            wander = (STRIDE_NOISE * spread[:SWING:TERMS, None] * rng.normal(count, 2, len(ANGLES), knots)) @ blend
        phase = math.pi * self.steps_per_second()[:, None] * (seconds + timing)
        angles = (curves.flatten(1, 2) @ waves(phase)).unflatten(1, (2, -1)) + wander
        return to_directions(angles) * self.lengths[:, None, :, None]


def interpolation(knots: int, frames: int, device: torch.device) -> Tensor:
    """[knots, frames]: straight lines between values at evenly spaced knots."""
    places = torch.linspace(0, knots - 1, frames, device=device)
    return (1 - (places - torch.arange(knots, device=device)[:, None]).abs()).clamp(min=0)


def _deviations(count: int, variety: float, rng: Rng) -> Tensor:
    """[count, side, value], with the spread between people."""
    fitted = population(rng.device)
    own, habit, uneven = rng.normal(3, count, len(fitted.mean))
    shared = rng.normal(count, len(fitted.loadings)) @ fitted.loadings
    even = fitted.spread * (shared + own * (1 - fitted.loadings.square().sum(0)).sqrt())
    even[:, :SWING] *= variety
    even += posture(HABITS, rng.device) * habit
    uneven *= ASYMMETRY * fitted.asymmetry
    uneven[:, SWING] /= ASYMMETRY  # which arm swings further does repeat
    return torch.stack([even + uneven, even - uneven], 1)
