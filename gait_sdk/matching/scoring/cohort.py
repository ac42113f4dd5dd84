"""What a gallery's own people show of its site: left out in turn, they are strangers before its own cameras."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.impostors import Sensitivity
from gait_sdk.matching.scoring.plda import CENTRED_FROM, Plda
from gait_sdk.matching.walks import Groups, Walks, at_most, unit

FOLDS, MOST_PROBES, POOLED = 11, 160, 6
_PRIOR_PAIRS, _PRIOR_PEOPLE = 3, 2  # what the prior counts as, in pairs of people and in people with several walks
_DOUBT = 12.0  # over the square of the number of pairs: how much wider the spread may be than they show
_TWIN_CHANCE = 0.001  # that a gallery of different people is said to hold one under two names


class Cohort:
    """`model` is the prior, updated. `twins` are pairs of names whose walks seem to be one person's."""

    def __init__(self, walks: Walks, prior: Calibration, sensitivity: Sensitivity) -> None:
        self.model, self.twins = prior, list[tuple[str, str]]()
        people = Groups(walks.names)
        if len(people) < CENTRED_FROM:
            return
        # [people, people]: the squares of the excess of z over a stranger's, for single walks and for several at once.
        single, pooled = np.full((2, len(people), len(people)), np.nan)
        number, repeats = {name: row for row, name in enumerate(people.labels)}, []
        rows, asked = people.rows(), at_most(np.arange(len(people)), MOST_PROBES // 2)
        for fold in range(min(FOLDS, len(people))):
            plda = Plda(walks.take(people.of_row % FOLDS != fold), prior, sensitivity, held_out=1)
            others = [number[name] for name in plda.templates.people.labels]
            for person in asked[asked % FOLDS == fold]:
                own = walks.take(at_most(rows[person], POOLED))
                each = at_most(rows[person], MOST_PROBES // len(asked) - 1)
                single[person, others] = np.mean([_excess(plda, walks.take(row), prior) for row in each[:, None]], 0)
                pooled[person, others] = _excess(plda, own, prior)
                if len(own) > 1:
                    repeats.append(repeatability(plda.whitening.apply(own), Groups(own.cameras).of_row))
        twins = _twins(pooled)
        self.twins = [(people.labels[a], people.labels[b]) for a, b in np.argwhere(np.triu(twins))]
        single[twins] = pooled[twins] = np.nan
        pairs = np.isfinite(single).sum() / 2
        # A few people seldom include the near twins that most errors come from.
        measured = (math.sqrt(2 * np.nanmean(single)) + 1e-3) * (1 + _DOUBT / pairs**2)
        weight = prior.cohort * pairs / (pairs + _PRIOR_PAIRS)
        lasting = prior.person + prior.day
        lasting += prior.cohort * sum(each - lasting for each in repeats) / (len(repeats) + _PRIOR_PEOPLE)
        lasting = min(max(lasting, 0.05), 0.95)
        self.model = replace(
            prior,
            spread=prior.spread * prior.optimism * measured**weight,
            walk=1 - lasting,
            day=lasting * prior.day / (prior.person + prior.day),
        )


def repeatability(vectors: np.ndarray, groups: np.ndarray) -> float:
    """The mean cosine between one person's walks: across `groups` if there are several, else between all."""
    apart = groups[:, None] != groups if groups.any() else ~np.eye(len(groups), dtype=bool)
    return float((unit(vectors) @ unit(vectors).T)[apart].mean())


def _excess(plda: Plda, probe: Walks, prior: Calibration) -> np.ndarray:
    """Only the upper half of strangers' scores matters to a threshold."""
    return np.square(np.maximum(plda.compare_own(probe, prior).deviates, 0))


def _twins(squares: np.ndarray) -> np.ndarray:
    """bool [people, people]: pairs that come closer than the other pairs explain."""
    both = np.where(np.isnan(squares), squares.T, squares)
    both = np.nan_to_num((both + both.T) / 2)
    trials = np.isfinite(squares).sum()
    others = 2 * np.maximum(np.nansum(squares) - 2 * both, 0) / max(trials - 2, 1)
    others *= (1 + _DOUBT / (trials / 2) ** 2) ** 4
    return both > others * NormalDist().inv_cdf(2 * _TWIN_CHANCE / trials) ** 2 + 1e-6
