"""The score that strangers pass at a given rate."""

import math

import numpy as np

# Strangers' scores are normal out to this many spreads. Beyond it, near twins make the tail this much wider.
_NORMAL_TO, _WIDER = 2.4, 1.3
_NORMAL = np.linspace(-8, 12, 201)
_TAIL = np.log([math.erfc(deviate / math.sqrt(2)) / 2 for deviate in _NORMAL])
_DEVIATES = _NORMAL + (_WIDER - 1) * np.maximum(_NORMAL - _NORMAL_TO, 0)
_GRID = np.linspace(0, 1, 9)


def threshold(means: np.ndarray, spreads: np.ndarray, rate: float) -> float:
    """The score that a stranger passes, for any of these people, with a chance of `rate`.

    A stranger's score for each person has the given mean and spread. It is never below 0: no one is named against the
    evidence.
    """
    rate = max(rate, 1e-30)
    deviates = np.interp([-math.log(rate), math.log(len(means) / rate)], -_TAIL, _DEVIATES)
    low, high = (means + deviates[:, None] * spreads).max(1).tolist()
    scores = low + (high - low) * _GRID
    chances = np.exp(np.interp((scores[:, None] - means) / spreads, _DEVIATES, _TAIL)).sum(1)
    return max(float(np.interp(-math.log(rate), -np.log(chances), scores)), 0.0)
