"""What a fixed camera's floor tells of a walker: the body's size, and the length of the steps.

Each cue is a linear regression over the stretches of a walk. What the floor leaves unexplained is the walker's own.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Cue:
    """Values are logarithms."""

    # From measures [N], the feet's places and the body's lengths [N, stretches] in units of the floor's scale, and the
    # coefficients so far [N, TERMS]: the terms [N, stretches, TERMS] and the values that they explain.
    regression: Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
    mean: np.ndarray  # of the coefficients, before any walk
    spread: np.ndarray
    people: float  # the spread among adults
    crowd: float  # of the mean, between the people that one camera sees and those of another
    stretch: float  # of a walk's stretches about its own value


def polynomial(place: np.ndarray) -> np.ndarray:
    """[...] → [..., TERMS]: the powers of x and y up to the third."""
    x, y = place.real, place.imag
    xx, yy = x * x, y * y
    return np.stack([np.ones_like(x), x, y, xx, x * y, yy, xx * x, xx * y, x * yy, yy * y], -1)


def _size(
    measures: np.ndarray, place: np.ndarray, length: np.ndarray, so_far: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """On a level floor a pinhole camera makes a body's length a linear function of where the feet are.

    The higher terms take up the lens and the tilt. The logarithm is linearised about the length expected so far.
    """
    terms = polynomial(place)
    expected = np.minimum(np.maximum((terms @ so_far[..., None])[..., 0], length / 2), length * 2)
    return terms / expected[..., None], np.log(length / expected) + 1


def _steps(
    measures: np.ndarray, place: np.ndarray, length: np.ndarray, so_far: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The walk ratio, step length over cadence, which hardly changes with pace. Its angle foreshortens a course."""
    speed = np.abs(measures["velocity"]) + 1e-6
    course, frontal = np.square(measures["velocity"] / speed), measures["view"][:, 1:2].real
    terms = polynomial(place)
    terms[..., 6], terms[..., 7], terms[..., 8], terms[..., 9] = (
        course.real,
        course.imag,
        frontal,
        course.real * place.imag,
    )
    return terms, np.log(speed / measures["length"] / np.square(measures["cadence"][:, None]))


TERMS = 10
SIZE = Cue(
    _size,
    mean=np.array([1, 0, 0.6, 0, 0, 0, 0, 0, 0, 0]),
    spread=np.array([0.2, 0.1, 0.3, 0.03, 0.06, 0.12, 0.004, 0.01, 0.02, 0.04]),
    people=0.055,
    crowd=0.04,
    stretch=0.02,
)
STEPS = Cue(
    _steps,
    mean=np.array([-1.5, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
    spread=np.array([1, 0.2, 0.5, 0.05, 0.1, 0.2, 0.3, 0.3, 0.3, 0.2]),
    people=0.12,
    crowd=0.08,
    stretch=0.15,
)
CUES = (SIZE, STEPS)
