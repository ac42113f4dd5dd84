"""A fixed camera's floor: how a walker looks at each place in the picture, and so what is each walker's own.

It is one Bayesian regression for each cue, with the people as random effects. So a camera's scale is tied to another's
exactly as far as people walked past both, and a place where no one has walked stays uncertain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.matching.site.cues import CUES, TERMS, Cue, polynomial
from gait_sdk.matching.site.lookup import CameraIndex
from gait_sdk.matching.walks import Camera, Groups, Walks, at_most

FEWEST_WALKS, MOST_WALKS, MOST_CAMERAS = 5, 1000, 200
_FEW_REPEATS = 3  # what the prior for a walk's noise counts as
_FAR = 30  # times the floor's scale: a walk beyond it is not in the same picture
_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Floor:
    origin: complex  # pixels
    scale: float  # a body's length there
    means: np.ndarray = field(repr=False)  # [cues, TERMS], of the coefficients
    covariances: np.ndarray = field(repr=False)

    @classmethod
    def under(cls, measures: np.ndarray) -> "Floor":
        """Where these walks were, with nothing learned yet."""
        prior = np.array([cue.mean for cue in CUES]), np.array([np.diag(cue.spread**2) for cue in CUES])
        return cls(
            complex(np.median(measures["feet"].real), np.median(measures["feet"].imag)),
            float(np.median(measures["length"])),
            *prior,
        )

    def lengths(self, feet: np.ndarray) -> np.ndarray:
        """In pixels, of a body of the usual size with its feet at these places."""
        return self.scale * polynomial((feet - self.origin) / self.scale) @ self.means[0]

    def to_list(self) -> list[float]:
        return np.r_[
            self.origin.real, self.origin.imag, self.scale, self.means.ravel(), self.covariances.ravel()
        ].tolist()

    @classmethod
    def from_list(cls, stored: list[float]) -> "Floor":
        """Raises ValueError for numbers that are no floor."""
        (x, y, scale), means, rest = np.split(np.asarray_chkfinite(stored, float), [3, 3 + len(CUES) * TERMS])
        covariances = rest.reshape(len(CUES), TERMS, TERMS)
        np.linalg.cholesky(scale * covariances)
        return cls(complex(x, y), scale, means.reshape(-1, TERMS), covariances)


class Readings(NamedTuple):
    """One cue of each walk, as the logarithm of a share of the usual."""

    value: np.ndarray
    precision: np.ndarray  # of its own noise; 0 where the walk shows nothing
    loading: np.ndarray  # [N, K]: what is unknown of the floors adds `loading @ e`, for one standard normal e


class _Samples(NamedTuple):
    cameras: np.ndarray
    known: np.ndarray  # bool [N]
    terms: np.ndarray  # [N, stretches, TERMS]; zeros where not known
    values: np.ndarray

    def residuals(self, means: np.ndarray) -> np.ndarray:
        return self.values - (self.terms @ means[self.cameras, :, None])[..., 0]


class Floors:
    """Some cameras' floors, refined together on walks. Those with one name are one person's."""

    def __init__(self, floors: Mapping[Camera, Floor], walks: Walks, noises: Sequence[float]) -> None:
        """`noises` are, for each cue, the prior spread between one person's walks."""
        self.cameras, self.index = list(floors), CameraIndex(floors)
        self._origins, self._scales, means, covariances = (
            np.array([getattr(floor, name) for floor in floors.values()])
            for name in ("origin", "scale", "means", "covariances")
        )
        names = np.array(walks.names or range(len(walks)), object)
        so_far = list(means.swapaxes(0, 1))
        for _ in range(2):  # Gauss-Newton
            cues = enumerate(zip(CUES, self._samples(walks, so_far), noises, strict=True))
            self.fits = [
                _Fit(cue, means[:, i], covariances[:, i], seen, names, noise**2) for i, (cue, seen, noise) in cues
            ]
            so_far = [fit.means for fit in self.fits]

    def __getitem__(self, camera: Camera) -> Floor:
        number = self.cameras.index(camera)
        means, roots = (np.array([getattr(fit, name)[number] for fit in self.fits]) for name in ("means", "root"))
        return Floor(complex(self._origins[number]), float(self._scales[number]), means, roots @ roots.swapaxes(1, 2))

    def read(self, walks: Walks) -> list[Readings]:
        """For each cue."""
        samples = self._samples(walks, [fit.means for fit in self.fits])
        return [fit.read(each) for fit, each in zip(self.fits, samples, strict=True)]

    def _samples(self, walks: Walks, so_far: Sequence[np.ndarray]) -> list[_Samples]:
        cameras, samples = self.index.find(walks.cameras), []
        scale = self._scales[cameras, None]
        place = (walks.measures["feet"] - self._origins[cameras, None]) / scale
        length = walks.measures["length"] / scale
        near = (cameras >= 0) & ((np.abs(place) < _FAR) & (length < _FAR) & (length > 1 / _FAR)).all(1)
        for cue, means in zip(CUES, so_far, strict=True):
            with np.errstate(all="ignore"):
                terms, values = cue.regression(walks.measures, place, length, means[cameras])
                known = near & np.isfinite(terms.sum((1, 2)) + values.sum(1))
            terms[~known], values[~known] = 0, 0
            samples.append(_Samples(cameras, known, terms, values))
        return samples


class _Fit:
    """One cue's coefficients at every camera. `variance` is how far one person's walks were seen to disagree."""

    def __init__(
        self, cue: Cue, means: np.ndarray, covariances: np.ndarray, samples: _Samples, names: np.ndarray, noise: float
    ) -> None:
        count, size = len(means), means.size
        self._cue, self.means, self.variance = cue, means, noise
        self._blocks = np.arange(size).reshape(count, TERMS)
        precision = np.diag(np.r_[np.zeros(size), np.full(count, cue.crowd**-2)])  # each camera's crowd comes last
        precision[self._blocks[..., None], self._blocks[:, None]] = np.linalg.inv(covariances)
        if samples.known.any():
            known = _Samples(*(column[samples.known] for column in samples))
            precision = self._refine(precision, known, Groups(zip(names[samples.known], known.cameras, strict=True)))
        self.root = np.linalg.cholesky(np.linalg.inv(precision)[:size, :size]).reshape(count, TERMS, size)

    def read(self, samples: _Samples) -> Readings:
        residuals = np.sort(samples.residuals(self.means))
        value = residuals[:, 1:-1].mean(1)
        # A walk whose value changes on the way is on stairs, or the camera zooms.
        misfit = np.maximum(np.square(residuals - value[:, None]).mean(1) - self._cue.stretch**2, 0)
        terms, loading = samples.terms.mean(1), np.empty((len(value), self.root.shape[2]), np.float32)
        for camera in set(samples.cameras.tolist()):
            own = samples.cameras == camera
            loading[own] = terms[own] @ self.root[camera]
        return Readings(value, samples.known / (self.variance + misfit), loading)

    def _refine(self, prior: np.ndarray, samples: _Samples, cells: Groups) -> np.ndarray:
        """Reweighted least squares. A cell is one person's walks past one camera, which share their errors."""
        cue, size, noise = self._cue, self.means.size, self.variance
        people, cameras = Groups(person for person, _ in cells.labels), Groups(samples.cameras.tolist())
        camera, rows = samples.cameras[cells.first], np.arange(len(cells))
        # A walk's stretches show the floor's shape along its way, whoever walks. Its level also holds the person.
        both = np.concatenate([samples.terms, samples.values[..., None]], 2)
        shape, level = both - both.mean(1, keepdims=True), cells.mean(both.mean(1))
        levels = np.zeros((len(cells), len(prior) + 1))
        levels[rows[:, None], self._blocks[camera]], levels[:, -1] = level[:, :-1], level[:, -1]
        levels[rows, size + camera[people.first][people.of_row]] = 1
        start = np.column_stack([prior, prior[:, :size] @ self.means.ravel()])
        along, across = np.ones(shape.shape[:2]), np.ones(len(cells))
        self.variance = (4 * cue.people) ** 2  # trust is earned: it starts as none
        for _ in range(_ROUNDS):
            weights = across / self.variance
            shared = people.sum(levels * weights[:, None]) / (people.sum(weights) + cue.people**-2)[:, None]
            system = start + ((levels - shared[people.of_row]) * weights[:, None])[:, :-1].T @ levels
            weighted = shape[..., :-1] * (along / cue.stretch**2 / cells.counts[cells.of_row, None] ** 0.5)[..., None]
            for block, sums in zip(
                self._blocks[cameras.labels], cameras.sum(weighted.swapaxes(1, 2) @ shape), strict=True
            ):
                system[block[:, None], np.append(block, -1)] += sums
            self.means = np.linalg.solve(system[:, :-1], system[:, -1])[:size].reshape(-1, TERMS)

            residuals = samples.residuals(self.means)
            along = _robust(residuals - np.median(residuals, 1, keepdims=True), cue.stretch**2)
            deviations = people.deviations(cells.mean(residuals.mean(1)))
            across = _robust(deviations, self.variance)
            repeats = max(len(cells) - len(people) - len(cameras) + 1, 0)  # each camera's scale has used up one
            self.variance = (_FEW_REPEATS * noise + across @ deviations**2) / (_FEW_REPEATS + repeats)
        return system[:, :-1]


def learn_floors(footage: Walks, enrolled: np.ndarray, noises: Sequence[float]) -> dict[Camera, Floor]:
    """The floor of each named camera that enough of these walks passed.

    Those marked `enrolled` only place it. A gallery refines its floors on them anyway, and with their names.
    """
    usable = (footage.measures["length"] > 0).all(1) & np.array([name is not None for name, _ in footage.cameras], bool)
    footage, enrolled, floors = footage.take(usable), enrolled[usable], {}
    cameras = Groups(footage.cameras)
    if (cameras.counts >= FEWEST_WALKS).sum() > MOST_CAMERAS:
        raise InputError(f"a gallery learns the floors of up to {MOST_CAMERAS} cameras, not {len(cameras)}")
    for camera, rows in zip(cameras.labels, cameras.rows(), strict=False):
        if len(rows) >= FEWEST_WALKS:
            unnamed = replace(footage.take(at_most(rows[~enrolled[rows]], MOST_WALKS)), names=())
            floors[camera] = Floors({camera: Floor.under(footage.measures[rows])}, unnamed, noises)[camera]
    return floors


def _robust(residuals: np.ndarray, variance: float) -> np.ndarray:
    """The weights of Student's t with four degrees of freedom."""
    return 5 / (4 + residuals**2 / variance)
