"""The likelihood ratio of a body's size, or of its steps: this person, against a stranger."""

import math
from typing import NamedTuple

import numpy as np

from gait_sdk.matching.site.floor import Readings
from gait_sdk.matching.walks import Groups

OUTLIERS = 0.05  # the share of walks whose reading says nothing, as on a step or in heels
_FEW_PEOPLE = 4  # what the prior for the population counts as


class Prediction(NamedTuple):
    """A probe's reading, and the normal laws that each person and a stranger give it."""

    observed: float
    means: np.ndarray  # [people + 1], the stranger last
    variances: np.ndarray

    def densities(self, shifts: np.ndarray | float = 0.0) -> np.ndarray:
        """[..., people + 1]: their logarithms, had the camera added each of `shifts` [..., 1]."""
        return -(np.square(self.observed - shifts - self.means) / self.variances + np.log(self.variances)) / 2

    def ratios(self) -> np.ndarray:
        densities = self.densities()
        return np.logaddexp(math.log(1 - OUTLIERS) + densities[:-1] - densities[-1], math.log(OUTLIERS))


class Population(NamedTuple):
    """Of one cue."""

    mean: float
    variance: float
    day: float  # the variance that one day's walks share

    @classmethod
    def of(cls, readings: Readings, people: Groups, spread: float, day: float) -> "Population":
        """`spread` is the prior's."""
        sums, weights = people.sum(readings.precision * readings.value), people.sum(readings.precision)
        values = sums[weights > 0] / weights[weights > 0]
        count = len(values) + _FEW_PEOPLE
        mean = float(values.sum()) / count
        return cls(mean, (float(np.square(values - mean).sum()) + _FEW_PEOPLE * spread**2) / count, day**2)


class Bodies:
    """What is believed of some people, by one cue of their enrolled walks."""

    def __init__(self, readings: Readings, people: Groups, population: Population) -> None:
        total = people.sum(readings.precision) + 1e-12
        belief = population.variance / (population.variance + 1 / total + population.day)
        weights = readings.precision * (belief / total)[people.of_row]
        self._means = np.append(people.sum(weights * readings.value) + (1 - belief) * population.mean, population.mean)
        self._variances = np.append(1 - belief, 1) * population.variance
        self._loadings = np.vstack([people.sum(weights[:, None] * readings.loading), 0 * readings.loading[:1]])
        self._day = population.day

    def predict(self, probe: Readings, counted: np.ndarray) -> Prediction | None:
        """For those of one person's walks that are `counted`."""
        precision = probe.precision * counted
        if not (total := precision.sum()):
            return None
        variances = self._variances + np.square(precision @ probe.loading / total - self._loadings).sum(1)
        variances = np.minimum(variances, variances[-1]) + 1 / total + self._day
        return Prediction(precision @ probe.value / total, self._means, variances)
