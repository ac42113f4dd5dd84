"""The likelihood ratio of a body size: this person, against a stranger."""

from typing import NamedTuple

import numpy as np

from gait_sdk.matching.site.floor import PEOPLE, Sizes
from gait_sdk.matching.walks import Groups

OUTLIERS = 0.05  # the share of walks whose size says nothing, as on a step or in heels
_FEW_PEOPLE = 4  # what the prior for the population counts as


class Population(NamedTuple):
    mean: float
    variance: float

    @classmethod
    def of(cls, sizes: np.ndarray) -> "Population":
        count = len(sizes) + _FEW_PEOPLE
        mean = float(sizes.sum()) / count
        return cls(mean, (float(np.square(sizes - mean).sum()) + _FEW_PEOPLE * PEOPLE**2) / count)


class SizeComparison(NamedTuple):
    """A probe's size, and the normal laws that each person and a stranger give it."""

    observed: float
    means: np.ndarray  # [people + 1], the stranger last
    variances: np.ndarray

    def densities(self, shifts: np.ndarray | float = 0.0) -> np.ndarray:
        """[..., people + 1]: their logarithms, had the camera added each of `shifts` [..., 1]."""
        return -(np.square(self.observed - shifts - self.means) / self.variances + np.log(self.variances)) / 2

    def ratios(self) -> np.ndarray:
        densities = self.densities()
        return np.logaddexp(np.log(1 - OUTLIERS) + densities[:-1] - densities[-1], np.log(OUTLIERS))


def compare_sizes(
    probe: Sizes, enrolled: Sizes, people: Groups, shares: np.ndarray, population: Population, day: float
) -> SizeComparison | None:
    """`shares` weighs each person's enrolled walks. `day` is the spread that one day's walks have in common."""
    total = probe.precision.sum()
    if not total:
        return None
    weights = shares * enrolled.precision
    sums = people.sum(weights) + 1e-12
    own = (people.sum(shares * weights) + 1e-12) / sums**2 + day**2  # the variance of each person's mean
    belief = population.variance / (population.variance + own)
    weights *= (belief / sums)[people.of_row]
    means = people.sum(weights * enrolled.value) + (1 - belief) * population.mean
    loading = probe.precision @ probe.loading / total
    floors = np.square(loading - people.sum(weights[:, None] * enrolled.loading)).sum(1)
    stranger = population.variance + loading @ loading
    variances = np.append(np.minimum((1 - belief) * population.variance + floors, stranger), stranger)
    observed = probe.precision @ probe.value / total
    return SizeComparison(observed, np.append(means, population.mean), variances + 1 / total + day**2)
