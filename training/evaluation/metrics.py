"""Rank-k, mAP and EER, in percent, from plain arrays.

A cell is one probe view against one other gallery view. Every figure but the EER is a mean over cells, as in CASIA-B.
"""

from dataclasses import dataclass

import numpy as np

from training.evaluation.bootstrap import RESAMPLES, Estimate, estimate, per_person, ratio, resample_people
from training.evaluation.error_rates import ErrorRates, error_rates
from training.evaluation.matches import ABSENT, Matches, match

CMC_RANKS = 20


@dataclass(frozen=True)
class ViewTable:
    """Rank-1 of some probes. None marks what had no probe."""

    mean: Estimate
    by_probe_view: list[float | None]
    matrix: list[list[float | None]]  # [probe view][gallery view]


@dataclass(frozen=True)
class Figures:
    views: tuple[str, ...]
    people: int
    probes: int
    rank1: ViewTable  # a probe whose person is missing from a gallery view counts as an error there
    rank1_enrolled_only: ViewTable  # such a probe is left out there
    absent: int  # how often that happened
    conditions: dict[str, ViewTable]
    rank5: Estimate
    mean_average_precision: Estimate
    cmc: list[float]  # rank-1 upwards
    verification: ErrorRates | None


def cross_view_rank1(
    embeddings: np.ndarray,
    subject: np.ndarray,
    view: np.ndarray | None,
    in_gallery: np.ndarray,
    is_probe: np.ndarray | None = None,
) -> float:
    """Rank-1 alone, for validation. Probes are the walks outside the gallery unless given."""
    matches = match(embeddings, subject, view, in_gallery, is_probe)
    return _Cells(matches, matches.rank > 0, resample_people(matches.people, 0)).mean(matches.rank == 1).value


def measure(matches: Matches, condition: np.ndarray | None = None, resamples: int = RESAMPLES) -> Figures:
    """Every figure, with intervals. `condition` has one label per walk given to `match`."""
    weights = resample_people(matches.people, resamples)
    compared, first = matches.rank > 0, matches.rank == 1
    cells = _Cells(matches, compared, weights)
    labels = np.full(len(matches.walk), "") if condition is None else condition[matches.walk]
    names = sorted(set(map(str, labels[compared.any(1)])) - {""}, key=lambda name: (name.lower() != "nm", name))
    as_it_is = _Cells(matches, compared, weights[:1])
    return Figures(
        views=matches.views,
        people=matches.people,
        probes=int(compared.any(1).sum()),
        rank1=cells.table(first),
        rank1_enrolled_only=_Cells(matches, compared & (matches.rank != ABSENT), weights).table(first),
        absent=int((matches.rank == ABSENT).sum()),
        conditions={n: _Cells(matches, compared & (labels == n)[:, None], weights).table(first) for n in names},
        rank5=cells.mean(matches.rank <= 5),
        mean_average_precision=cells.mean(matches.average_precision),
        cmc=[as_it_is.mean(matches.rank <= k).value for k in range(1, CMC_RANKS + 1)],
        verification=error_rates(matches, weights),
    )


class _Cells:
    """Means over the cells of the [probes, views] comparisons under `counted`, for each resample of people."""

    def __init__(self, matches: Matches, counted: np.ndarray, weights: np.ndarray) -> None:
        self.views, self.counted, self.weights = len(matches.views), counted, weights
        probe, gallery_view = np.nonzero(counted)
        self.person = matches.person[probe]
        self.cells, self.cell = np.unique(matches.view[probe] * self.views + gallery_view, return_inverse=True)
        self.counts = self._sums(None)

    def mean(self, value: np.ndarray) -> Estimate:
        return estimate(_mean_of_known(self._by_cell(value)))

    def table(self, value: np.ndarray) -> ViewTable:
        by_cell = self._by_cell(value)
        matrix = np.full((self.views, self.views), np.nan)
        matrix.flat[self.cells] = by_cell[0]
        rows = [_with_gaps(row) for row in matrix]
        return ViewTable(estimate(_mean_of_known(by_cell)), _with_gaps(_mean_of_known(matrix)), rows)

    def _by_cell(self, value: np.ndarray) -> np.ndarray:
        return 100 * ratio(self._sums(value[self.counted]), self.counts)

    def _sums(self, value: np.ndarray | None) -> np.ndarray:
        return self.weights @ per_person(self.person, self.cell, (self.weights.shape[1], len(self.cells)), value)


def _mean_of_known(rows: np.ndarray) -> np.ndarray:
    return ratio(np.nansum(rows, 1), np.isfinite(rows).sum(1))


def _with_gaps(values: np.ndarray) -> list[float | None]:
    return [None if np.isnan(value) else float(value) for value in values]
