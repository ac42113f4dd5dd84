"""The score that strangers pass at a given rate."""

import math

import numpy as np

# Strangers' scores are normal out to here, in spreads. Beyond, the tail is taken to fall only exponentially, since near
# twins are commoner than a normal law allows.
_NORMAL_TO = 3.5
_DEVIATES = np.linspace(-8, _NORMAL_TO, 116)
_TAIL = np.log([math.erfc(deviate / math.sqrt(2)) / 2 for deviate in _DEVIATES])
_DEVIATES = np.append(_DEVIATES, _NORMAL_TO + 200)
_TAIL = np.append(_TAIL, _TAIL[-1] + 200 * (_TAIL[-1] - _TAIL[-2]) / 0.1)
_GRID = np.linspace(0, 1, 9)


def threshold(means: np.ndarray, spreads: np.ndarray, rate: float) -> float:
    """The score that a stranger passes, for any of these people, with a chance of `rate`.

    A stranger's score for each person has the given mean and spread. It is never below 0: no one is named against the
    evidence.
    """
    deviates = np.interp([-math.log(rate), math.log(len(means) / rate)], -_TAIL, _DEVIATES)
    low, high = (means + deviates[:, None] * spreads).max(1).tolist()
    scores = low + (high - low) * _GRID
    chances = np.exp(np.interp((scores[:, None] - means) / spreads, _DEVIATES, _TAIL)).sum(1)
    return max(float(np.interp(-math.log(rate), -np.log(chances), scores)), 0.0)
