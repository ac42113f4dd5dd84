"""From an embedding to what it says about the person: centre it by camera and view, weigh its heads, and whiten it."""

import numpy as np

from gait_sdk.matching.measures import HARMONICS
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.impostors import Sensitivity
from gait_sdk.matching.site.lookup import CameraIndex
from gait_sdk.matching.walks import Groups, Walks
from gait_sdk.model.info import HEAD_SIZE

CENTRED_FROM = 4  # people. Fewer cannot tell what the site adds to everyone from how they themselves walk
_SITE = 10.0  # the prior spread of the site's mean, in a walk's spreads: as good as unknown
_VIEW = np.repeat(0.5 / np.arange(1, HARMONICS + 1), 2)  # that of the view's harmonics, in a camera's spreads
_HEAD_LIMIT = 3.0  # times a head's usual energy: a bag or a coat may throw one head far off, and it must not rule
_HALF_TRUST = 20  # walks beyond each person's first, at which the gallery's own scatter counts half
_ISOTROPIC, _TOTAL = 0.3, 0.3  # beside the scatter within people


class Whitening:
    """Fitted to named walks. Cameras, views and missing parts are random effects beside the person."""

    def __init__(self, walks: Walks, people: Groups, prior: Calibration, sensitivity: Sensitivity) -> None:
        self.centred = len(people) >= CENTRED_FROM
        self._cameras, self._camera = CameraIndex(walks.cameras), (prior.camera / prior.walk) ** 0.5
        self._unseen = sensitivity.parts / (prior.impostors * sensitivity.impostors)
        self._limits: np.ndarray | None = None
        self._matrix: np.ndarray | None = None

        design = self._design(walks)
        shared = people.sum(design) / (people.counts[:, None] + prior.walk / (prior.person + prior.day))
        within = design - shared[people.of_row]
        self._covariance = np.linalg.inv(design.T @ within + np.eye(design.shape[1]))
        self._effects = (self._covariance @ (within.T @ walks.vectors)).astype(np.float32)
        if self.centred:
            self._limits = _HEAD_LIMIT * _by_head(self.apply(walks)[0]).mean(0) + 1e-12
            self._matrix = _whiten(walks.vectors, self.apply(walks)[0], people)
        else:
            self._effects[0] = 0

    def apply(self, walks: Walks) -> tuple[np.ndarray, np.ndarray]:
        """Vectors [N, D], and each one's noise [N] as a multiple of that of a walk before a well-known camera."""
        design = self._design(walks)
        heads = (walks.vectors - design.astype(np.float32) @ self._effects).reshape(len(walks), -1, HEAD_SIZE)
        weights = self.weights(walks)
        noise = 1 + ((design @ self._covariance) * design).sum(1) * self.centred
        if self._limits is not None:
            weights = weights / np.sqrt(1 + _by_head(heads) / self._limits)
        vectors = (heads * weights[..., None].astype(np.float32)).reshape(len(walks), -1)
        return vectors if self._matrix is None else vectors @ self._matrix, noise

    def query(self, walks: Walks) -> np.ndarray:
        """[D]: the walks' mean, whitened twice. With a raw embedding it gives about their whitened product."""
        vector = self.apply(walks)[0].mean(0)
        return vector if self._matrix is None else self._matrix @ vector

    def weights(self, walks: Walks) -> np.ndarray:
        """[N, heads]: a head counts less as the parts that it reads were missing or busy."""
        return 1 / (1 + (1 - walks.measures["seen"]) @ self._unseen)

    def _design(self, walks: Walks) -> np.ndarray:
        """[N, effects], each column in units of its effect's prior spread."""
        views = np.ascontiguousarray(walks.measures["view"]).view(np.float32) * _VIEW
        cameras = self._cameras.find(walks.cameras)[:, None] == np.arange(len(self._cameras))
        nuisance = self._camera * np.concatenate([cameras, views, 1 - walks.measures["seen"]], 1)
        return np.concatenate([np.full((len(walks), 1), _SITE), nuisance], 1)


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
