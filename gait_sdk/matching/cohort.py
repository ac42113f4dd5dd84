"""What a gallery's own people tell about its site: they are strangers to each other, on the site's own cameras."""

from collections.abc import Sequence

import numpy as np

from gait_sdk.matching.damping import damp, damping_rows
from gait_sdk.matching.distances import log_distances, shift_between, unit
from gait_sdk.matching.strangers import People, Trials

FEW_REPEATS = 5  # walks beyond each person's first: with about this many, hardly anything is damped
RIVALS = 3  # the nearest other people, whose distance shows how common a gait is
RIVALS_WEIGHT = 0.5
MOST_CREDIT = 0.3  # for a rare gait: the rivals may be far only because other cameras filmed them


class Cohort:
    """With five people or more, it damps what varies within a person and scores a walk against its rivals."""

    def __init__(self, vectors: np.ndarray, names: Sequence[str], slope: float) -> None:
        self._people = people = People(names)
        self._damping = np.empty((0, vectors.shape[1]), np.float32)
        self._vectors = vectors
        self._usual: float | None = None  # the rivals' log distance, for most walks
        self.shift = 0.0  # what damping adds to strangers' log distances
        self.trials: Trials | None = None
        if len(people) < 2:
            return
        nearest = self._to_others()
        if len(people) >= RIVALS + 2:
            if repeats := len(vectors) - len(people):
                spread = vectors - (people.own().T @ vectors / people.walks[:, None])[people.of_row]
                self._damping = damping_rows(spread.T @ spread, repeats / FEW_REPEATS)
                self._vectors = self.place(vectors)
                plain, nearest = nearest, self._to_others()
                self.shift = shift_between(plain.min(1), nearest.min(1))
            closest = _closest(nearest)
            self._usual = float(np.median(closest[:, 1:]))
            nearest = self._against(nearest, nearest, closest)
        self.trials = Trials.of(nearest, people, slope)

    def place(self, vectors: np.ndarray) -> np.ndarray:
        return unit(damp(vectors, self._damping))

    def distances(self, probe: np.ndarray, vectors: np.ndarray, people: People) -> np.ndarray:
        """The probe's log distance to each of `people`, whose walks `vectors` holds."""
        placed = self.place(probe[None])
        nearest = people.nearest(log_distances(placed, self.place(vectors)))
        if self._usual is None:
            return nearest[0]
        rivals = self._people.nearest(log_distances(placed, self._vectors))
        known = dict(zip(self._people.names, rivals[0], strict=True))
        own = np.array([[known.get(name, np.inf) for name in people.names]])
        return self._against(nearest, own, _closest(rivals))[0]

    def _to_others(self) -> np.ndarray:
        nearest = self._people.nearest(log_distances(self._vectors, self._vectors))
        return np.where(self._people.own(), np.inf, nearest)

    def _against(self, nearest: np.ndarray, own: np.ndarray, closest: np.ndarray) -> np.ndarray:
        """`own` is each person's distance within the cohort. Nobody is their own rival."""
        rivals = (closest.sum(1, keepdims=True) - np.minimum(own, closest[:, -1:])) / RIVALS
        return nearest - RIVALS_WEIGHT * np.minimum(rivals - self._usual, MOST_CREDIT)


def _closest(nearest: np.ndarray) -> np.ndarray:
    return np.sort(np.partition(nearest, RIVALS, axis=1)[:, : RIVALS + 1], axis=1)
