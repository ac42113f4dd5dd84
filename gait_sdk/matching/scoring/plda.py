"""The likelihood ratio of an embedding: this person, against a stranger.

A whitened walk is person + day + walk, as in PLDA. Its length says more about the estimator's noise than about who
walks, so only the cosine to the person's mean is scored. Fisher's z of that cosine is normal under both hypotheses.
"""

from typing import NamedTuple

import numpy as np

from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.impostors import Sensitivity
from gait_sdk.matching.scoring.whitening import Whitening
from gait_sdk.matching.site.lookup import CameraIndex
from gait_sdk.matching.walks import Groups, Walks

CENTRED_FROM = 5  # people. Fewer cannot tell what the site adds to everyone from how they themselves walk
_SAME_CAMERA, _SAME_VIEW = 2.0, 4.0  # how much more an enrolled walk counts when it is like the probe in these
_POOLING = 0.1  # how much wider strangers spread when walks from many cameras are averaged
_USUAL = 1.5  # times the median: a person's mean beyond this energy may hold something that strangers share
_CLOSEST = 0.8  # the highest correlation that another day is expected to bring
_NEAREST = 1 - 1e-4  # keeps z finite


class Templates:
    """Some people's enrolled walks, ready to be compared."""

    def __init__(self, walks: Walks, whitening: Whitening) -> None:
        self.people = Groups(walks.names)
        self.vectors = whitening.apply(walks)
        self.seen = np.square(whitening.weights(walks))
        self._index = CameraIndex(walks.cameras)
        self._cameras = self._index.find(walks.cameras)
        self._views = np.ascontiguousarray(walks.measures["view"][:, :2].conj().T)
        self._products = self.vectors @ self.vectors.T * (self.people.of_row[:, None] == self.people.of_row)

    def shares(self, probe: Walks) -> np.ndarray:
        """Each walk's part in its person's mean, for this probe."""
        view = np.square(np.maximum((probe.measures["view"][:, :2] @ self._views).real, 0) / 2)
        camera = self._index.find(probe.cameras)[:, None] == self._cameras
        weights = (1 + _SAME_CAMERA * camera + _SAME_VIEW * view).sum(0)
        return weights / self.people.sum(weights)[self.people.of_row]

    def energies(self, shares: np.ndarray) -> np.ndarray:
        """The squared length of each person's mean."""
        return self.people.sum(shares * (self._products @ shares.astype(np.float32))) + 1e-12


class Comparison(NamedTuple):
    """One probe against each person, as Fisher's z."""

    observed: np.ndarray
    stranger: np.ndarray  # expected, if the probe is a stranger
    genuine: np.ndarray  # and if it is this person
    spread: np.ndarray  # of strangers' z

    @property
    def deviates(self) -> np.ndarray:
        """Standard normal for a stranger."""
        return (self.observed - self.stranger) / self.spread

    def ratios(self, slope: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The log-likelihood ratios, and their mean and spread over strangers."""
        gap = (self.genuine - self.stranger) / self.spread
        mean, spread = -slope / 2 * gap * gap, slope * gap
        return mean + spread * self.deviates, mean, spread


class Plda:
    """Fitted to named walks, which become `templates`."""

    def __init__(self, walks: Walks, prior: Calibration, sensitivity: Sensitivity, held_out: int = 0) -> None:
        """`held_out` people of the gallery are missing from `walks`."""
        self._impostors, people = sensitivity.impostors, Groups(walks.names)
        self.whitening = Whitening(walks, people, prior, sensitivity, len(people) + held_out >= CENTRED_FROM)
        self.templates = own = Templates(walks, self.whitening)
        self._energy = float(np.median(own.energies(1 / own.people.counts[own.people.of_row])))

    def compare(self, probe: Walks, templates: Templates, shares: np.ndarray, model: Calibration) -> Comparison:
        """`probe` holds one person's walks of one day."""
        vector, people = self.whitening.apply(probe).sum(0) / len(probe), templates.people
        own, energy = float(vector @ vector) + 1e-12, templates.energies(shares)
        # Averaging takes away the walks' own variance, and not the day's.
        in_mean = 1 + model.walk * (people.sum(shares * shares) - 1)
        if self.whitening.centred:
            # A probe that is long beside a person's mean holds more noise, which draws both cosines towards 0.
            ratio, cameras = energy / own, len({name or row for row, (name, _) in enumerate(probe.cameras)})
            correlation = model.gain * model.person / in_mean * np.sqrt(ratio)
            apart, spread = _USUAL * self._energy, model.spread * (1 + _POOLING * (1 - 1 / cameras)) * ratio**0.125
        else:
            in_probe = 1 + model.walk * (1 / len(probe) - 1)
            seen = np.minimum(templates.seen, np.square(self.whitening.weights(probe)).mean(0))
            apart = model.impostors * people.sum(shares * (seen @ self._impostors)) * (in_probe + in_mean) / 4
            correlation, spread = model.person / np.sqrt(in_probe * in_mean), np.full_like(energy, model.spread_alone)
        # Two walks that lie further out than people do may lie there for a reason that strangers share.
        lengths = np.sqrt(own * energy)
        shared = np.maximum(np.minimum(own, energy) - apart, 0) / lengths
        observed = people.sum(shares * (templates.vectors @ vector)) / lengths
        cosines = np.array([observed, shared, shared + (1 - shared) * np.minimum(correlation, _CLOSEST)])
        observed, stranger, genuine = np.arctanh(cosines * _NEAREST)
        return Comparison(observed, stranger, genuine + 1e-3, spread)

    def compare_own(self, probe: Walks, model: Calibration) -> Comparison:
        return self.compare(probe, self.templates, self.templates.shares(probe), model)
