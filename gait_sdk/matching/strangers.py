"""How close strangers come to an enrolled person, measured on named walks.

In a trial, one walk meets another person's nearest walk. Shares too rare to count are extrapolated: first by a normal
law with the trials' own spread, and in the far tail, where that falls too fast, as exp(slope × log distance), like the
volume of a ball.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

# A person's W walks give a stranger as many chances as W**0.6 separate people would, since the walks are alike.
WALKS_EXPONENT = 0.6
# A share is counted if it holds this many trials, and the trials of this many pairs of people, or is plainly common.
FEWEST_TRIALS, FEWEST_PAIRS, COMMON = 10, 1.5, 0.15
WIDENING = 1.2  # of the normal law, since near twins give a heavier tail
FAR_TAIL = 5e-4
# A few people seldom include the near twins that most errors come from. So this much log distance is taken off what
# they show, divided by the number of their pairs and of their trials.
DOUBT_OF_PAIRS, DOUBT_OF_TRIALS = 2.0, 20.0
LEAST_DOUBT = 0.07  # keeps one gallery's luck from tripling the rate
MOST_DOUBT_WHEN_STRICTER = 0.15


class People:
    """Which rows are whose."""

    def __init__(self, names: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        self.of_row = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
        self.names, self.walks = list(numbers), np.bincount(self.of_row)
        self._order = self.of_row.argsort()

    def __len__(self) -> int:
        return len(self.names)

    def nearest(self, distances: np.ndarray) -> np.ndarray:
        """[..., walks] → [..., people]."""
        return np.minimum.reduceat(distances[..., self._order], self.walks.cumsum() - self.walks, -1)

    def own(self) -> np.ndarray:
        """bool [walks, people]."""
        return self.of_row[:, None] == np.arange(len(self))


@dataclass(frozen=True)
class Trials:
    """Log distances between different people, as if each had one walk."""

    distances: np.ndarray  # sorted
    people: int

    @classmethod
    def of(cls, nearest: np.ndarray, people: People, slope: float) -> "Trials":
        """From each walk's log distance to each person, [walks, people]."""
        return cls(np.sort((nearest + head_start(people.walks, slope))[~people.own()]), len(people))

    @property
    def pairs(self) -> int:
        return math.comb(self.people, 2)

    @property
    def doubt(self) -> float:
        return max(LEAST_DOUBT, DOUBT_OF_PAIRS / self.pairs + DOUBT_OF_TRIALS / len(self.distances))

    def within(self, share: float, slope: float) -> float:
        """The log distance that this share of strangers come within."""
        counted = max(share, min(max(FEWEST_TRIALS / len(self.distances), FEWEST_PAIRS / self.pairs), COMMON))
        normal, deviate = max(share, min(counted, FAR_TAIL)), NormalDist().inv_cdf
        spread = WIDENING * (self._quantile(0.02) - self._quantile(0.5)) / deviate(0.02)
        return (
            self._quantile(counted) + spread * (deviate(normal) - deviate(counted)) + math.log(share / normal) / slope
        )

    def revise(self, expected: float, share: float, slope: float) -> float:
        """Move a guess at `within` towards what these trials show. It takes far fewer people to be stricter."""
        measured = self.within(share, slope)
        ceiling = measured + 1 / self.pairs**2 - min(self.doubt, MOST_DOUBT_WHEN_STRICTER)
        return min(max(expected, measured - self.doubt), ceiling)

    def _quantile(self, share: float) -> float:
        return float(self.distances[int(share * len(self.distances))])


def head_start(walks: np.ndarray | float, slope: float) -> np.ndarray:
    """How much closer strangers come to the nearest of this many walks than to one."""
    return WALKS_EXPONENT * np.log(walks) / slope
