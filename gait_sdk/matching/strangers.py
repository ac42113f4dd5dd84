"""How close strangers come to an enrolled person, measured on named walks.

In a trial, one walk meets another person's nearest walk. The share of trials within a log distance x falls as
exp(slope × x), as the volume of a ball does, and that law carries a measured share on to rarer ones.
"""

import math
from collections.abc import Sequence

import numpy as np

# A person's W walks give a stranger as many chances as W**0.6 separate people would, since the walks are alike.
WALKS_EXPONENT = 0.6
# A share is counted, not extrapolated, if it holds this many trials, and this much of what one pair of people gives.
FEWEST_TRIALS, LEAST_OF_A_PAIR = 10, 0.15
# It is also extrapolated from where this many pairs take part, and the stricter holds: the closest pair of a few
# people is no bound on the closest pair of others.
FEWEST_PAIRS, SEARCHED = 4, 10_000
# A few people seldom include the near twins that most errors come from. So their measurement is believed only after
# this much log distance, divided by their number of pairs, is taken off.
DOUBT = 4.0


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


class Trials:
    """Log distances between different people, as if each had one walk. `first` and `second` number each trial's two."""

    def __init__(self, distances: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
        order = distances.argsort()
        self.distances = distances[order]
        self.people = int(np.count_nonzero(np.bincount(first)))
        pairs = (np.minimum(first, second) << 32 | np.maximum(first, second))[order[:SEARCHED]]
        debuts = np.sort(np.unique(pairs, return_index=True)[1])
        rarest = max(FEWEST_TRIALS / len(order), LEAST_OF_A_PAIR / math.comb(self.people, 2))
        several = max(rarest, debuts[:FEWEST_PAIRS][-1] / len(order))
        self._counted = min(rarest, LEAST_OF_A_PAIR), min(several, LEAST_OF_A_PAIR)

    @classmethod
    def of(cls, nearest: np.ndarray, people: People, slope: float) -> "Trials":
        """From each walk's log distance to each person, [walks, people]."""
        walk, person = np.nonzero(~people.own())
        return cls((nearest + head_start(people.walks, slope))[walk, person], people.of_row[walk], person)

    def within(self, share: float, slope: float) -> float:
        """The log distance that this share of strangers come within."""
        counted = np.maximum(share, self._counted)
        found = self.distances[(counted * len(self.distances)).astype(int)]
        return float(np.min(found + np.log(share / counted) / slope))


def head_start(walks: np.ndarray | float, slope: float) -> np.ndarray:
    """How much closer strangers come to the nearest of this many walks than to one."""
    return WALKS_EXPONENT * np.log(walks) / slope


def revise(expected: float, measured: float, people: int) -> float:
    """Move a limit on the log distance to what was measured on this many people, as far as that is beyond doubt.

    To be stricter takes far fewer people than to be laxer.
    """
    pairs = math.comb(people, 2)
    return min(max(expected, measured - DOUBT / pairs), measured + 1 / pairs**2)
