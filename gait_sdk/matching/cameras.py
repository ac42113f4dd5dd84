"""What walks without names tell about the cameras that filmed them.

A view is one camera's walks in one direction, as unit vectors [N, D].
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from gait_sdk.matching.damping import damp, damping_rows
from gait_sdk.matching.distances import NEAREST, log_distances, unit

SAME_PERSON = 0.2  # walks closer than this share of a wide distance between walks count as one person's
FEW_PEOPLE, ENOUGH_PEOPLE = 4, 7  # between these, a view comes to be trusted
OVERLAP = (0.04, 0.16)  # between these, views come to be believed to have seen the same people
ROUNDS = 4
PARTNERS = 12  # views that each is compared with, which keeps a site of many cameras quick


@dataclass(frozen=True)
class Crowd:
    """A view's walks, weighted so that each person counts about once."""

    vectors: np.ndarray
    weights: np.ndarray

    @property
    def people(self) -> float:
        return float(self.weights.sum())

    @property
    def trust(self) -> float:
        return float(np.interp(self.people, [FEW_PEOPLE, ENOUGH_PEOPLE], [0, 1]))

    @property
    def mean(self) -> np.ndarray:
        return self.weights @ self.vectors / self.people

    @cached_property
    def centred(self) -> np.ndarray:
        return unit(self.vectors - self.mean)


def crowds(views: Sequence[np.ndarray]) -> list[Crowd]:
    """A walk with many near twins weighs little, so that a guard who passes all day is not taken for the camera."""
    distances = [np.exp(log_distances(view, view)) for view in views]
    # The second term is for sites whose cameras each saw only one or two people.
    wide = max(np.quantile(np.concatenate(distances, axis=None), 0.75), np.concatenate(views).var(0).sum() / 2)
    twins = [np.exp(-np.square(distance / max(SAME_PERSON * wide, 10 * NEAREST))).sum(1) for distance in distances]
    return [Crowd(view, 1 / np.maximum(count, 1)) for view, count in zip(views, twins, strict=True)]


def view_offsets(seen: Sequence[Crowd]) -> np.ndarray:
    """[views, D]: how each view's mean differs from the site's, shrunk by as much as chance explains.

    Means also differ because cameras saw different people, and the more so the fewer they saw.
    """
    people, means = np.array([crowd.people for crowd in seen]), np.array([crowd.mean for crowd in seen])
    offsets = means - people @ means / people.sum()
    spread = sum(crowd.weights @ np.square(crowd.vectors - crowd.mean).sum(1) for crowd in seen) / (people - 1).sum()
    chance = spread * (1 / people - 1 / people.sum())
    real = max(0.0, np.average(np.square(offsets).sum(1) - chance, weights=people))
    trust = np.array([crowd.trust for crowd in seen])
    return offsets * (trust * real / (real + chance))[:, None]


def view_damping(seen: Sequence[Crowd]) -> np.ndarray:
    """Rows [K, D] for `damp`, which weaken the directions in which one person differs from view to view.

    Where two views saw the same people, two walks that are each other's nearest are mostly one person's. Each round
    finds better pairs.
    """
    rows = np.empty((0, seen[0].vectors.shape[1]), np.float32)
    partners = [(a, b) for a, b in combinations(range(len(seen)), 2) if b - a <= PARTNERS]
    signs = np.array([(_overlap(seen[a], seen[b]) + _overlap(seen[b], seen[a])) / 2 for a, b in partners])
    belief = np.interp(signs.mean(), OVERLAP, [0, 1]) * np.mean([crowd.trust for crowd in seen])
    shares = np.interp((signs + signs.mean()) / 2, OVERLAP, [0, 1])  # one pair's sign is noisy
    for _ in range(ROUNDS if belief else 0):
        damped = [unit(damp(crowd.centred, rows)) for crowd in seen]
        scatter, pairs = np.zeros((rows.shape[1],) * 2), 0.0
        for (a, b), share in zip(partners, shares, strict=True):
            first, second = _mutually_nearest(damped[a] @ damped[b].T)
            weights = share * np.sqrt(seen[a].weights[first] * seen[b].weights[second])
            differences = seen[a].centred[first] - seen[b].centred[second]
            scatter += (differences.T * weights) @ differences
            pairs += weights.sum()
        rows = damping_rows(scatter, pairs * belief)
    return rows


def _overlap(first: Crowd, second: Crowd) -> float:
    """About 0 if two views saw different people, and more as they saw the same.

    Turned about its mean, a crowd keeps its spread and becomes other people. This is how much closer the real one is.
    """
    real, turned = (log_distances(first.centred, side * second.centred).min(1) for side in (1, -1))
    return float(np.average(turned - real, weights=first.weights))


def _mutually_nearest(similarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nearest = similarity.argmax(1)
    mutual = np.flatnonzero(similarity.argmax(0)[nearest] == np.arange(len(nearest)))
    return mutual, nearest[mutual]
