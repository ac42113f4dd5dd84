"""Fit a calibration to named walks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.matching.calibration import LEVEL_SHARE, Calibration
from gait_sdk.matching.distances import log_distances
from gait_sdk.matching.strangers import People, Trials
from gait_sdk.matching.walks import NamedWalks

MOST_WALKS = 4000  # every pair of them is compared
FEWEST_PEOPLE = 5
ELSEWHERE_MARGIN = 0.5  # strangers at a new site may come this much closer than at the worst one measured
TAIL = 0.03  # the share of trials that the slope is fitted to
SLOPES = (2.0, 6.0)  # a steeper one would promise rare shares that few people cannot show


def fit_model(sites: Sequence[tuple[NamedWalks, np.ndarray]]) -> Calibration:
    """For sites that nobody has seen. Each of `sites` has named walks, and some of their lookalikes' distances."""
    tails = [trials.distances for walks, _ in sites for trials in _trials(walks, Calibration().slope)]
    depths = [np.mean(tail[int(TAIL * len(tail))] - tail[: int(TAIL * len(tail)) + 1]) for tail in tails]
    slope = float(np.clip(1 / max(float(np.mean(depths)), 1e-6), *SLOPES))
    return Calibration(
        level=min(trials.within(LEVEL_SHARE, slope) for walks, _ in sites for trials in _trials(walks, slope))
        - ELSEWHERE_MARGIN,
        slope=slope,
        lookalikes=min(float(np.median(lookalikes)) for _, lookalikes in sites),
    )


def fit_site(walks: NamedWalks, lookalikes: np.ndarray, model: Calibration, shift: float) -> Calibration:
    """The model's calibration, moved towards the site's by as much as its number of people warrants.

    `shift` is that of the adapter that the vectors went through.
    """
    people = len(set(walks.names))
    if people < FEWEST_PEOPLE:
        raise GaitError(f"calibrating takes usable walks of {FEWEST_PEOPLE} people or more, not of {people}")
    expected = model.within(LEVEL_SHARE, float(np.median(lookalikes)))
    level = min(trials.revise(expected + shift, LEVEL_SHARE, model.slope) for trials in _trials(walks, model.slope))
    return replace(model, level=level - shift, lookalikes=float(np.quantile(lookalikes, 0.1)))


def _trials(walks: NamedWalks, slope: float) -> list[Trials]:
    """For people enrolled with all of their walks, and for one walk from the stranger's own camera."""
    people, cameras = People(walks.names), People([str(camera) for camera in walks.cameras]).of_row
    distances = log_distances(walks.vectors, walks.vectors)
    trials = [Trials.of(people.nearest(distances), people, slope)]
    shared = (cameras[:, None] == cameras) & (people.of_row[:, None] != people.of_row)
    if shared.any():
        trials.append(Trials(np.sort(distances[shared]), len(set(people.of_row[shared.any(1)]))))
    return trials
