"""Confidence intervals over people. One person's walks succeed or fail together, so people are what is resampled."""

from dataclasses import dataclass

import numpy as np

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"


def resample_people(people: int, resamples: int = RESAMPLES) -> np.ndarray:
    """[1 + resamples, people]: how often each person counts. Row 0 is the set as it is."""
    drawn = np.random.default_rng(0).multinomial(people, np.full(people, 1 / people), resamples)
    return np.concatenate([np.ones((1, people)), drawn])


def estimate(values: np.ndarray) -> Estimate:
    """From a figure computed for each row of `resample_people`; NaN marks a row where it has no value."""
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return Estimate(float(values[0]), float(low), float(high))


def per_person(
    person: np.ndarray, column: np.ndarray, shape: tuple[int, int], value: np.ndarray | None = None
) -> np.ndarray:
    """[people, columns]: the sum of `value`, or the count, in each."""
    flat = person.astype(np.int64) * shape[1] + column
    return np.bincount(flat, value, shape[0] * shape[1]).reshape(shape).astype(np.float64, copy=False)


def ratio(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to count."""
    return total / np.where(count > 0, count, np.nan)
