"""A clip summed up in labelled numbers, from which each part head takes its own."""

import math
from collections.abc import Mapping
from itertools import combinations

import torch
from torch import Tensor, nn

from training.models.default.signals import STEP_SIGNALS, STRIDE_SIGNALS, vectors
from training.models.layers import cadence_waves

SOFTENING = 1e-4  # keeps the angle of a vanishing vector from being noise
STILL = 2e-3  # of the body's size: a signal that moves less is not scaled up
LAG = 0.14  # s
STEPS_PER_SECOND, BINS, SHARPNESS = (1.15, 2.7), 24, 20


class Statistics(nn.Module):
    """Poses [N, axes, 17, T] and each frame's share [N, 1, T] → pieces [N, 1, some], `size` values in all.

    `topics` says where to find the means and spreads of each part of the body, each group's correlations and, from a
    picture's two axes, the cadence. Time runs down the rows, so that every step is one operator over long rows.
    """

    to_vectors: Tensor
    to_squares: Tensor
    chosen: Tensor
    lagged: Tensor

    def __init__(self, axes: int, frames: int, fps: float, groups: Mapping[str, str]) -> None:
        super().__init__()
        self.planar, table = axes == 2, vectors(sides=axes == 2)
        kinds = ("x", "y", "length", "a", "b") if self.planar else ("x", "y", "z", "length")
        names = [f"{name}.{kind}" for kind in kinds for name in table]
        beats = f"{STRIDE_SIGNALS} {STEP_SIGNALS}" * self.planar
        chosen = list(dict.fromkeys(" ".join([beats, *groups.values()]).split()))
        count, lag = len(chosen), max(1, round(LAG * fps))
        apart = torch.arange(frames) - torch.arange(frames)[:, None]
        constants = {
            "to_vectors": torch.block_diag(*[torch.stack([weights for _, weights in table.values()], 1)] * axes),
            "to_squares": torch.eye(len(table)).repeat(axes, 1),
            "chosen": torch.eye(len(names))[:, [names.index(name) for name in chosen]],
            "lagged": (apart == lag).float() - (apart == -lag).float(),
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)
        self.cadence = Cadence(frames, fps) if self.planar else None

        self.topics: dict[str, list[int]] = {}
        for index, name in enumerate(names * 2):
            self.topics.setdefault(table[name.partition(".")[0]][0], []).append(index)
        self.topics["view"] = [i for i, name in enumerate(names) if name.startswith(("shoulders.", "hips."))]
        first = 2 * len(names)
        for group, members in groups.items():
            pairs = list(combinations(map(chosen.index, members.split()), 2))
            self.topics[group] = [first + (2 * i + later) * count + j for later in (0, 1) for i, j in pairs]
        self.size = first + 2 * count * count + BINS * self.planar
        if self.planar:
            self.topics["cadence"] = list(range(self.size - BINS, self.size))

    def forward(self, pose: Tensor, shares: Tensor) -> list[Tensor]:
        coordinates = pose.flatten(1, 2).mT @ self.to_vectors
        if self.planar:
            x, y = coordinates.chunk(2, -1)
            xx, yy = x * x, y * y
            length = (xx + yy + SOFTENING).sqrt()
            signals = torch.cat([coordinates, length, (xx - yy) / length, x * y / length], -1)
        else:
            signals = torch.cat([coordinates, (coordinates.square() @ self.to_squares + SOFTENING).sqrt()], -1)
        mean = shares @ signals
        deviation = signals - mean
        spread = shares @ deviation.abs()
        scaled = (deviation / (spread + STILL)) @ self.chosen
        weighted = scaled.mT * shares
        correlations = weighted @ torch.cat([scaled, self.lagged @ scaled], -1)
        return [mean, spread, correlations.flatten(1)[:, None], *([self.cadence(weighted)] if self.cadence else [])]


class Cadence(nn.Module):
    """Centred signals [N, C, T] → [N, 1, BINS]: a soft choice of the steps a second that fit their spectra best.

    Seen from the front, only the difference from left to right shows the stride. Where an estimator swaps the sides,
    only its length, which repeats at every step, is left.
    """

    waves: Tensor
    votes: Tensor

    def __init__(self, frames: int, fps: float) -> None:
        super().__init__()
        slowest, quickest = map(math.log, STEPS_PER_SECOND)
        cadences = torch.linspace(slowest, quickest, BINS).exp()
        self.counts = [len(STRIDE_SIGNALS.split()), len(STEP_SIGNALS.split())]
        waves = cadence_waves(torch.cat([cadences / 2, cadences]), torch.arange(frames) / fps)
        votes = torch.block_diag(torch.ones(self.counts[0], 1), torch.full((self.counts[1], 1), 0.5))
        self.register_buffer("waves", waves * frames**0.5, persistent=False)
        self.register_buffer("votes", votes.flatten()[None], persistent=False)

    def forward(self, signals: Tensor) -> Tensor:
        spectra = signals[:, : sum(self.counts)] @ self.waves
        first, second = (spectra * spectra).chunk(2, -1)
        power = (first + second).reshape(-1, self.votes.shape[1], BINS)
        fit = self.votes @ (power * power)
        return (fit / (fit.amax(2, keepdim=True) / SHARPNESS + 1e-7)).softmax(2)
