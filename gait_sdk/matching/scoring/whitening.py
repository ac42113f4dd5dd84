"""From an embedding to what it says about the person: centre it by camera and view, weigh its heads, and whiten it."""

import numpy as np

from gait_sdk.matching.measures import HARMONICS, PARTS
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.impostors import Sensitivity
from gait_sdk.matching.site.lookup import CameraIndex
from gait_sdk.matching.walks import Groups, Walks
from gait_sdk.model.info import HEAD_SIZE

_SITE = 10.0  # the prior spread of the site's mean, in a walk's spreads: as good as unknown
_VIEW = np.repeat(0.5 / np.arange(1, HARMONICS + 1), 2)  # that of the view's harmonics, in a camera's spreads
_LEAST_CAMERA = 1.0  # of a walk's variance. What a narrow prior leaves in, strangers at that camera would share
_UNSEEN, _CAMERAS = 1 + len(_VIEW), 2 + len(_VIEW) + len(PARTS)  # where their columns start
_HEAD_LIMIT = 3.0  # times a head's usual energy: a bag or a coat may throw one head far off, and it must not rule
_HALF_TRUST = 20  # walks beyond each person's first, at which the gallery's own scatter counts half
_ISOTROPIC, _TOTAL = 1.0, 0.15  # beside the scatter within people
_MISSING = 0.4  # of the move that a missing part causes is harm: the rest is that part's own noise, gone with it


class Whitening:
    """Fitted to named walks. Cameras, views and missing parts are random effects beside the person."""

    def __init__(
        self, walks: Walks, people: Groups, prior: Calibration, sensitivity: Sensitivity, centred: bool
    ) -> None:
        self.centred = centred
        self._cameras = CameraIndex(walks.cameras)
        nuisances = np.r_[_VIEW, np.ones(len(PARTS) + len(self._cameras) + 2)]
        self._spreads = np.r_[_SITE, nuisances * max(prior.camera / prior.walk, _LEAST_CAMERA) ** 0.5].astype(
            np.float32
        )
        self._shifts = sensitivity.shifts.astype(np.float32)
        self._noises = (sensitivity.noises / (prior.impostors * sensitivity.impostors)).astype(np.float32)
        self._limits: np.ndarray | None = None
        self._matrix: np.ndarray | None = None

        design = self._design(walks).astype(float)
        shared = people.sum(design) / (people.counts[:, None] + prior.walk / (prior.person + prior.day))
        within = design - shared[people.of_row]
        precision = design.T @ within + np.eye(design.shape[1])
        self._effects = np.linalg.solve(precision, within.T @ self._completed(walks)).astype(np.float32)
        if self.centred:
            self._limits = _HEAD_LIMIT * _by_head(self.apply(walks)).mean(0) + 1e-12
            self._matrix = _whiten(self._completed(walks), self.apply(walks), people)
        else:
            self._effects[0] = 0

    def apply(self, walks: Walks) -> np.ndarray:
        heads = (self._completed(walks) - self._design(walks) @ self._effects).reshape(len(walks), -1, HEAD_SIZE)
        weights = self.weights(walks)
        if self._limits is not None:
            weights /= np.sqrt(1 + np.einsum("nhd,nhd->nh", heads, heads) / self._limits)
        vectors = (heads * weights[..., None]).reshape(len(walks), -1)
        return vectors if self._matrix is None else vectors @ self._matrix

    def query(self, walks: Walks) -> np.ndarray:
        """[D]: the walks' mean, whitened twice. With a raw embedding it gives about their whitened product."""
        vector = self.apply(walks).mean(0)
        return vector if self._matrix is None else self._matrix @ vector

    def weights(self, walks: Walks) -> np.ndarray:
        """[N, heads]: a head counts less as the parts that it reads were missing or busy."""
        missing, busy = walks.measures["missing"], walks.measures["busy"][:, None]
        return 1 / (1 + _MISSING * missing @ self._noises + busy * self._noises[-1])

    def _completed(self, walks: Walks) -> np.ndarray:
        return walks.vectors - walks.measures["missing"] @ self._shifts

    def _design(self, walks: Walks) -> np.ndarray:
        """[N, effects], each column in units of its effect's prior spread. The last stands for any unknown camera."""
        design = np.zeros((len(walks), len(self._spreads)), np.float32)
        design[:, 0] = 1
        design[:, 1:_UNSEEN] = np.ascontiguousarray(walks.measures["view"]).view(np.float32)
        design[:, _UNSEEN : _CAMERAS - 1], design[:, _CAMERAS - 1] = walks.measures["missing"], walks.measures["busy"]
        design[np.arange(len(walks)), self._cameras.find(walks.cameras) % (len(self._cameras) + 1) + _CAMERAS] = 1
        return design * self._spreads


def _whiten(raw: np.ndarray, centred: np.ndarray, people: Groups) -> np.ndarray | None:
    """Within-class whitening [D, D], shrunk towards each head's own variance and the identity.

    Some of the total scatter is mixed in, or the one or two directions in which most people differ would make twins of
    many. Heads then count by their Fisher ratio.
    """
    repeats, size = len(raw) - len(people), raw.shape[1]
    within, total = _scatter(people.deviations(raw)), _scatter(centred)
    trust = repeats / (repeats + _HALF_TRUST)
    by_head = within.diagonal().reshape(-1, HEAD_SIZE).mean(1).repeat(HEAD_SIZE)
    covariance = np.diag(_ISOTROPIC + trust * by_head) + trust * within + _TOTAL * trust * total
    unexplained = (_by_head(people.deviations(centred)).sum(0) + 1e-12) / (_by_head(centred).sum(0) + 1e-12)
    weights = (unexplained**-trust).repeat(HEAD_SIZE)
    matrix = weights[:, None] * np.linalg.inv(np.linalg.cholesky(covariance)).T
    return (matrix / np.linalg.norm(matrix) * size**0.5).astype(np.float32)


def _scatter(vectors: np.ndarray) -> np.ndarray:
    """[D, D], with a mean variance of 1."""
    scatter = vectors.T @ vectors
    return scatter * (len(scatter) / (scatter.trace() + 1e-12))


def _by_head(vectors: np.ndarray) -> np.ndarray:
    """[N, D] → [N, heads]: the energy."""
    return np.square(vectors).reshape(len(vectors), -1, HEAD_SIZE).sum(2)
