"""A fixed camera's floor: how long a body looks at each place in the picture, and so how large each walker is.

On a level floor a pinhole camera makes that length a linear function of where the feet are. Higher terms, with narrow
priors, take up the lens and the camera's tilt. All is one Bayesian regression, with the people as random effects, so
a camera's scale is tied to another's exactly as far as people walked past both.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.matching.site.lookup import CameraIndex
from gait_sdk.matching.walks import Camera, Groups, Walks, at_most

FEWEST_WALKS, MOST_WALKS, MOST_CAMERAS = 5, 1000, 200
PEOPLE = 0.055  # the spread of ln size among adults
CROWD = 0.04  # and of its mean, between the people that one camera sees and those of another
STRETCH = 0.02  # of a walk's stretches about its own size
FEW_REPEATS = 3  # what the prior for a walk's noise counts as

# The powers of x and y, in body lengths from the floor's origin, and their coefficients' prior mean and spread.
_X, _Y, _MEAN, _SPREAD = np.array(
    [
        (0, 0, 1, 0.2),
        (1, 0, 0, 0.1),
        (0, 1, 0.6, 0.3),
        (2, 0, 0, 0.03),
        (1, 1, 0, 0.06),
        (0, 2, 0, 0.12),
        (3, 0, 0, 0.004),
        (2, 1, 0, 0.01),
        (1, 2, 0, 0.02),
        (0, 3, 0, 0.04),
    ]
).T
TERMS = len(_X)
_X, _Y = _X.astype(int), _Y.astype(int)


@dataclass(frozen=True, eq=False)
class Floor:
    origin: complex  # pixels
    scale: float  # a body's length there
    mean: np.ndarray = field(default_factory=_MEAN.copy, repr=False)
    covariance: np.ndarray = field(default_factory=lambda: np.diag(_SPREAD**2), repr=False)

    @classmethod
    def under(cls, measures: np.ndarray) -> "Floor":
        """Where these walks were, with nothing learned yet."""
        return cls(complex(np.mean(measures["feet"])), float(np.median(measures["length"])))

    def to_list(self) -> list[float]:
        return [self.origin.real, self.origin.imag, self.scale, *self.mean.tolist(), *self.covariance.ravel().tolist()]

    @classmethod
    def from_list(cls, stored: list[float]) -> "Floor":
        """Raises ValueError for numbers that are no floor."""
        (x, y, scale), mean, rest = np.split(np.asarray_chkfinite(stored, float), [3, 3 + TERMS])
        np.linalg.cholesky(scale * rest.reshape(TERMS, TERMS))
        return cls(complex(x, y), scale, mean, rest.reshape(TERMS, TERMS))


class Sizes(NamedTuple):
    """Of each walk, as the logarithm of a share of the usual size."""

    value: np.ndarray
    precision: np.ndarray  # of its own noise; 0 where the walk has no size
    loading: np.ndarray  # [N, K]: what is unknown of the floor adds `loading @ e`, for one standard normal e


class Floors:
    """Some cameras' floors, refined together on walks. Those with one name are one person's."""

    def __init__(self, floors: Mapping[Camera, Floor], walks: Walks, noise: float) -> None:
        """`noise` is the prior spread of one person's size between walks."""
        self.cameras, self.index, self._before = list(floors), CameraIndex(floors), list(floors.values())
        self._origins = np.array([floor.origin for floor in self._before])
        self._scales = np.array([floor.scale for floor in self._before])
        self._means = np.array([floor.mean for floor in self._before])
        self.variance = noise**2
        cameras = self.index.find(walks.cameras)
        usable = (cameras >= 0) & has_size(walks.measures)
        self._fit(walks.take(usable), cameras[usable], noise**2)

    def __getitem__(self, camera: Camera) -> Floor:
        number = self.cameras.index(camera)
        root, floor = self._root[number], self._before[number]
        return Floor(floor.origin, floor.scale, self._means[number], root @ root.T)

    def lengths(self, camera: Camera, feet: np.ndarray) -> np.ndarray:
        """In pixels, of a body of the usual size with its feet at these places [N, M]."""
        number = np.full(len(feet), self.cameras.index(camera))
        return self._terms(feet, number) @ self._means[number[0]]

    def sizes(self, walks: Walks) -> Sizes:
        cameras = self.index.find(walks.cameras)
        known = (cameras >= 0) & has_size(walks.measures)
        design = self._design(walks.measures, cameras)
        design[~known] = 0
        stretches = -np.log((design @ self._means[cameras, :, None])[..., 0].clip(0.1))
        value = np.sort(stretches)[:, 1:-1].mean(1)
        # A walk whose size changes on the way is on stairs, or the camera zooms.
        misfit = np.maximum(np.square(stretches - value[:, None]).mean(1) - STRETCH**2, 0)
        loading = (design.mean(1, keepdims=True) @ self._root[cameras])[:, 0]
        return Sizes(value * known, known / (self.variance + misfit), loading)

    def _terms(self, feet: np.ndarray, cameras: np.ndarray) -> np.ndarray:
        scale = self._scales[cameras, None]
        place = (feet - self._origins[cameras, None]) / scale
        return place.real[..., None] ** _X * place.imag[..., None] ** _Y * scale[..., None]

    def _design(self, measures: np.ndarray, cameras: np.ndarray) -> np.ndarray:
        """[N, stretches, TERMS]. Times the coefficients: the usual length over the one seen, or 1 − size."""
        return self._terms(measures["feet"], cameras) / np.maximum(measures["length"], 1e-6)[..., None]

    def _fit(self, walks: Walks, cameras: np.ndarray, prior_variance: float) -> None:
        count, known = len(self.cameras), len(self.cameras) * TERMS
        prior = np.diag(np.r_[np.zeros(known), np.full(count, CROWD**-2)])
        for number, floor in enumerate(self._before):
            prior[_block(number), _block(number)] = np.linalg.inv(floor.covariance)
        precision, pull = prior, prior @ np.r_[self._means.ravel(), np.zeros(count)]
        if len(walks):
            design = self._design(walks.measures, cameras)
            shape = design - design.mean(1, keepdims=True)
            # One person's walks past one camera share their errors, so they count as one.
            cells = Groups(zip(walks.names or range(len(walks)), cameras, strict=True))
            people = Groups(person for person, _ in cells.labels)
            camera, rows = cameras[cells.first], np.arange(len(cells))
            levels = np.zeros((len(cells), known + count))
            levels[rows[:, None], camera[:, None] * TERMS + np.arange(TERMS)] = cells.mean(design.mean(1))
            levels[rows, known + camera[people.first][people.of_row]] = 1
            along, across = np.ones(shape.shape[:2]), np.ones(len(cells))
            for _ in range(4):
                precision = prior.copy()
                weighted = shape * (along / STRETCH**2 / cells.counts[cells.of_row, None] ** 0.5)[..., None]
                for number in np.unique(cameras):
                    own = cameras == number
                    precision[_block(number), _block(number)] += np.tensordot(
                        weighted[own], shape[own], ((0, 1), (0, 1))
                    )
                weights = across / self.variance
                shared = people.sum(levels * weights[:, None]) / (people.sum(weights) + PEOPLE**-2)[:, None]
                within = (levels - shared[people.of_row]) * weights[:, None]
                precision += within.T @ levels
                self._means = np.linalg.solve(precision, pull + within.sum(0))[:known].reshape(count, TERMS)

                stretches = (design @ self._means[cameras, :, None])[..., 0]
                along = _robust(stretches - np.median(stretches, 1, keepdims=True), STRETCH**2)
                deviations = people.deviations(cells.mean(stretches.mean(1)))
                across = _robust(deviations, self.variance)
                # Each camera's scale, beyond the first, has used up one of the repeats.
                repeats = max(len(cells) - len(people) - len(set(camera)) + 1, 0)
                scatter = across @ deviations**2 * (repeats > 0)
                self.variance = (FEW_REPEATS * prior_variance + scatter) / (FEW_REPEATS + repeats)
        self._root = np.linalg.cholesky(np.linalg.inv(precision)[:known, :known]).reshape(count, TERMS, known)


def learn_floors(footage: Walks, enrolled: np.ndarray, noise: float) -> dict[Camera, Floor]:
    """The floor of each named camera that enough of these walks passed.

    Those marked `enrolled` only place it. A gallery refines its floors on them anyway, and with their names.
    """
    usable = has_size(footage.measures) & np.array([name is not None for name, _ in footage.cameras], bool)
    footage, enrolled, floors = footage.take(usable), enrolled[usable], {}
    cameras = Groups(footage.cameras)
    if (cameras.counts >= FEWEST_WALKS).sum() > MOST_CAMERAS:
        raise InputError(f"a gallery learns the floors of up to {MOST_CAMERAS} cameras, not {len(cameras)}")
    for camera, rows in zip(cameras.labels, cameras.rows(), strict=False):
        if len(rows) >= FEWEST_WALKS:
            unnamed = replace(footage.take(at_most(rows[~enrolled[rows]], MOST_WALKS)), names=())
            floors[camera] = Floors({camera: Floor.under(footage.measures[rows])}, unnamed, noise)[camera]
    return floors


def has_size(measures: np.ndarray) -> np.ndarray:
    return (measures["length"] > 0).all(-1)


def _block(camera: int) -> slice:
    return slice(camera * TERMS, (camera + 1) * TERMS)


def _robust(residuals: np.ndarray, variance: float) -> np.ndarray:
    """The weights of Student's t with four degrees of freedom."""
    return 5 / (4 + residuals**2 / variance)
