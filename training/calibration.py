"""Calibrating a model's decisions on people and cameras that it was not trained on."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from gait_sdk.matching.fitting import fit_model
from gait_sdk.matching.lookalikes import lookalike_distances
from gait_sdk.matching.walks import NamedWalks
from gait_sdk.poses.sequence import PoseSequence, as_sequence
from gait_sdk.sdk import GaitSDK
from training.datasets import WalkSet
from training.evaluation.embedding import embed_set
from training.rng import Rng
from training.simulation.site import simulate_site

SITES, PEOPLE, CAMERAS, TAKES = 3, 40, 4, 2
SEED = 7_000_003


def calibrate_model(sdk: GaitSDK, held_out: Iterable[WalkSet]) -> dict[str, Any]:
    """For a checkpoint's metadata. Each set counts as a site, beside some simulated ones, and the worst site rules."""
    sites = list(_simulated_sites(sdk))
    for walks in held_out:
        embedded = embed_set(sdk, walks)
        usable = embedded.walks
        if len(usable.people) > 1:
            named = NamedWalks(embedded.embeddings, usable.subject.tolist(), usable.view.tolist())
            sites.append((named, lookalike_distances(sdk, [as_sequence(usable[row]) for row in range(len(usable))])))
    return fit_model(sites).to_dict()


def film_site(
    people: int, cameras: int, takes: int, sdk: GaitSDK, rng: Rng
) -> tuple[list[PoseSequence], list[str], list[str]]:
    """Walks, names and cameras: new people before fixed cameras and an erring estimator, ordered so, then by take."""
    site = simulate_site(people, cameras, 1, takes, int(rng.integers(1 << 30, 1)), sdk.info.preparation.fps)
    return site.walks, list(map(str, site.person.tolist())), list(map(str, site.camera.tolist()))


def _simulated_sites(sdk: GaitSDK) -> Iterator[tuple[NamedWalks, np.ndarray]]:
    for site in range(SITES):
        walks, names, cameras = film_site(PEOPLE, CAMERAS, TAKES, sdk, Rng(SEED, site))
        yield NamedWalks(sdk.embed(walks), names, cameras), lookalike_distances(sdk, walks)
