"""Verification: false accepts against false rejects, and where they are equal."""

from dataclasses import dataclass

import numpy as np

from training.evaluation.bootstrap import Estimate, estimate, per_person, ratio
from training.evaluation.matches import Matches, Pairs

# Thresholds lie at these quantiles of both kinds of score: evenly, and closer in the tails that a DET plot stretches.
_TAIL = np.geomspace(1e-6, 0.02, 50)
QUANTILES = np.concatenate([np.linspace(0, 1, 401), _TAIL, 1 - _TAIL])


@dataclass(frozen=True)
class ErrorRates:
    """In percent, for accepting a cosine at or above each threshold."""

    eer: Estimate
    threshold: list[float]
    false_accept: list[float]
    false_reject: list[float]


def error_rates(matches: Matches, weights: np.ndarray) -> ErrorRates | None:
    """None if no probe met another person. `weights` is from `resample_people`."""
    if not len(matches.impostor.score):
        return None
    ordered = [np.sort(pairs.score) for pairs in (matches.genuine, matches.impostor)]
    levels = np.unique([scores[np.rint(QUANTILES * (len(scores) - 1)).astype(int)] for scores in ordered])
    levels = np.append(levels, np.nextafter(levels[-1], np.float32(np.inf)))
    rejected = 100 * _share_below(matches.genuine, levels, weights)
    accepted = 100 * (1 - _share_below(matches.impostor, levels, weights))
    eer = np.array([np.interp(0, r - a, (r + a) / 2) for r, a in zip(rejected, accepted, strict=True)])
    return ErrorRates(estimate(eer), levels.tolist(), accepted[0].tolist(), rejected[0].tolist())


def _share_below(pairs: Pairs, levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[resamples, levels]. The last level is above every score."""
    counts = per_person(pairs.person, np.searchsorted(levels, pairs.score, "right"), (weights.shape[1], len(levels)))
    below = np.cumsum(weights @ counts, axis=1)
    return ratio(below, below[:, -1:])
