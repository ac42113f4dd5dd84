"""What walks without names tell about the cameras that filmed them.

A view is one camera's walks in one direction, as unit vectors [N, D].
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from gait_sdk.matching.site.damping import damp, damping_rows
from gait_sdk.matching.walks import unit

NEAREST = 1e-6  # float32 cosines cannot tell closer vectors apart
SAME_PERSON = 0.2  # walks closer than this share of a wide distance between walks count as one person's
FEW_PEOPLE, ENOUGH_PEOPLE = 4, 7  # between these, a view comes to be trusted
OVERLAP = (0.04, 0.16)  # between these, views come to be believed to have seen the same people
SURE_OVERLAP = (0.45, 0.75)  # between these, pairs of nearest walks come to be seldom wrong
CAMERA_EFFECT = (0.04, 0.1)  # of the spread within a view: between these, what cameras add comes to matter
PEOPLE_APART = 2.5  # what a view counts as, where nothing shows that the others saw its people
ROUNDS = 4
TIE = 0.05  # walks whose cosines to another differ by less than this share the match
FEW_PAIRS = (10, 2.5)  # with about this many hardly anything is damped, where cameras add little and much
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
    distances = [np.exp(_log_distances(view, view)) for view in views]
    # The second term is for sites whose cameras each saw only one or two people.
    wide = max(np.quantile(np.concatenate(distances, axis=None), 0.75), np.concatenate(views).var(0).sum() / 2)
    twins = [np.exp(-np.square(distance / max(SAME_PERSON * wide, 10 * NEAREST))).sum(1) for distance in distances]
    return [Crowd(view, 1 / np.maximum(count, 1)) for view, count in zip(views, twins, strict=True)]


class Site:
    """Two views or more, and what they show together."""

    def __init__(self, seen: Sequence[Crowd]) -> None:
        self._seen = seen
        self._people, self._trust = np.array([(crowd.people, crowd.trust) for crowd in seen]).T
        self._means = np.array([crowd.mean for crowd in seen])
        self._offsets = self._means - self._people @ self._means / self._people.sum()
        scatter = sum(crowd.weights @ np.square(crowd.vectors - crowd.mean).sum(1) for crowd in seen)
        self._spread = scatter / (self._people - 1).sum()  # of one view's walks
        self._partners = [(a, b) for a, b in combinations(range(len(seen)), 2) if b - a <= PARTNERS]
        self._signs = np.array([_overlap(seen[a], seen[b]) + _overlap(seen[b], seen[a]) for a, b in self._partners]) / 2
        self._belief = float(np.interp(self._signs.mean(), OVERLAP, [0, 1]))  # that the views saw the same people
        self._need = float(np.interp(self._offset_variances(self._people)[0] / self._spread, CAMERA_EFFECT, [0, 1]))

    def centre(self) -> np.ndarray:
        """[D]. Taking it away helps only where cameras add much, and views of different people have none in common."""
        return self._need * self._belief * self._trust @ self._means / len(self._seen)

    def offsets(self) -> np.ndarray:
        """[views, D]: how each view's mean differs from the site's, shrunk by as much as chance explains.

        One person's walks can vary enough to pass for many people's. So without signs that the views saw the same
        people, each is taken to have seen only a few.
        """
        real, chance = self._offset_variances(1 / (self._belief / self._people + (1 - self._belief) / PEOPLE_APART))
        return self._offsets * (self._trust * real / (real + chance))[:, None]

    def damping(self) -> np.ndarray:
        """Rows [K, D] for `damp`, which weaken the directions in which one person differs from view to view.

        Where two views saw the same people, two walks that are each other's nearest are mostly one person's. Each
        round finds better pairs. A wrong pair damps just what tells two similar people apart: that risk is taken
        only where cameras add much, or where pairs are seldom wrong.
        """
        seen, rows = self._seen, np.empty((0, self._means.shape[1]), np.float32)
        strength = self._trust.mean() * max(self._need, float(np.interp(self._signs.mean(), SURE_OVERLAP, [0, 1])))
        belief, few = self._belief * self._trust.mean(), float(np.interp(self._need, [0, 1], FEW_PAIRS))
        shares = np.interp((self._signs + self._signs.mean()) / 2, OVERLAP, [0, 1])  # one pair's sign is noisy
        for _ in range(ROUNDS if belief * strength else 0):
            damped = [unit(damp(crowd.centred, rows)) for crowd in seen]
            scatter, pairs = np.zeros((rows.shape[1],) * 2), 0.0
            for (a, b), share in zip(self._partners, shares, strict=True):
                matches = float(share) * _matches(damped[a] @ damped[b].T, seen[a].weights, seen[b].weights)
                scatter += _scatter(seen[a].centred, seen[b].centred, matches)
                pairs += float(matches.sum())
            rows = damping_rows(scatter, pairs * belief / few)
        return rows * math.sqrt(strength)

    def _offset_variances(self, people: np.ndarray) -> tuple[float, np.ndarray]:
        """What cameras add to the offsets, and what chance adds to each view's if it saw this many people."""
        chance = self._spread * (1 / people - 1 / people.sum())
        return max(0.0, np.average(np.square(self._offsets).sum(1) - chance, weights=people)), chance


def _log_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Unit vectors [N, D] and [M, D] → ln(1 − cosine) [N, M]."""
    return np.log(np.maximum(1 - first @ second.T, NEAREST))


def _overlap(first: Crowd, second: Crowd) -> float:
    """About 0 if two views saw different people, and more as they saw the same.

    Turned about its mean, a crowd keeps its spread and becomes other people. This is how much closer the real one is.
    """
    real, turned = (_log_distances(first.centred, side * second.centred).min(1) for side in (1, -1))
    return float(np.average(turned - real, weights=first.weights))


def _matches(similarity: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[N, M]: how surely two walks are each other's nearest, given the walks' weights. A person adds up to about 1."""
    closeness = np.exp((similarity - 1) / TIE)
    forward, backward = closeness * second, closeness * first[:, None]
    matches = forward / forward.sum(1, keepdims=True) * (backward / backward.sum(0))
    # Where a person's own walks hardly differ, even a trace of other people would outweigh them.
    return matches * (matches > 1e-3 * matches.max(1, keepdims=True))


def _scatter(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[D, D], of the differences between each of `first` and each of `second`, with `weights` [N, M]."""
    first, second, weights = (each.astype(float) for each in (first, second, weights))  # the terms nearly cancel
    cross = first.T @ (weights @ second)
    return (first.T * weights.sum(1)) @ first + (second.T * weights.sum(0)) @ second - cross - cross.T
