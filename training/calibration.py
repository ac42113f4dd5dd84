"""Fitting a model's scoring prior on people and cameras that it was not trained on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gait_sdk.matching.evidence import observe
from gait_sdk.matching.quality import assess
from gait_sdk.matching.scoring.fitting import FEWEST_PEOPLE, NamedSite, fit_model
from gait_sdk.matching.scoring.impostors import measure_sensitivity
from gait_sdk.matching.walks import Walks, at_most
from gait_sdk.poses.sequence import PoseSequence, as_sequence
from gait_sdk.sdk import GaitSDK
from training.datasets import WalkSet
from training.simulation.site import SITE_RECIPE, simulate_site

SITES, PEOPLE, CAMERAS, DAYS = 12, 20, 4, 3
MOST_WALKS = 2000  # of each held-out set
RECIPE = replace(SITE_RECIPE, ages=0)  # children and old people are so easily told apart that they would flatter it
SEED = 7_000_003


def calibrate_model(sdk: GaitSDK, held_out: Iterable[WalkSet]) -> dict[str, Any]:
    """For a checkpoint's metadata. Each set counts as one site, beside the simulated ones."""
    sites = []
    for number in range(SITES):
        site = simulate_site(PEOPLE, CAMERAS, DAYS, 1, SEED + number, sdk.info.preparation.fps, RECIPE)
        sites.append(named_site(sdk, site.walks, site.person, site.camera, site.day))
    for walks in held_out:
        rows = at_most(np.arange(len(walks)), MOST_WALKS)
        sites.append(named_site(sdk, [as_sequence(walks[row]) for row in rows], walks.subject[rows], walks.view[rows]))
    return fit_model([site for site in sites if site]).to_dict()


def named_site(
    sdk: GaitSDK, walks: Sequence[PoseSequence], names: np.ndarray, cameras: np.ndarray, days: np.ndarray | None = None
) -> NamedSite | None:
    """The walks that pass the quality gate, unless they show too few people."""
    qualities = [assess(walk) for walk in walks]
    rows = np.flatnonzero([quality.usable for quality in qualities])
    if len(set(names[rows].tolist())) < FEWEST_PEOPLE:
        return None
    evidence = observe(sdk, [qualities[row] for row in rows], cameras[rows].astype(str).tolist())
    sensitivity = measure_sensitivity(sdk, [quality.walk for quality in qualities if quality.walk])
    return NamedSite(
        Walks.of(evidence, names[rows].astype(str).tolist()), sensitivity, None if days is None else days[rows]
    )
