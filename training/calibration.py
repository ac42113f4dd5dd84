"""Calibrating a model's decisions on people and cameras that it was not trained on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from gait_sdk.matching.fitting import fit_model
from gait_sdk.matching.lookalikes import lookalike_distances
from gait_sdk.matching.walks import NamedWalks
from gait_sdk.poses.sequence import PoseSequence, as_sequence
from gait_sdk.sdk import GaitSDK
from training.augment import detector
from training.augment.filmed import FilmedPeople
from training.augment.recipe import Recipe
from training.datasets import WalkSet
from training.dice import Dice
from training.evaluation.embedding import embed_set
from training.simulation.body import ground_speed
from training.simulation.camera import Cameras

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
    people: int, cameras: int, takes: int, sdk: GaitSDK, dice: Dice
) -> tuple[list[PoseSequence], list[str], list[str]]:
    """Walks, names and cameras: new people before fixed cameras and an erring estimator, ordered so, then by take."""
    preparation, recipe = sdk.info.preparation, Recipe()
    filmed = FilmedPeople([], preparation, recipe, dice.device).batch(people, cameras * takes, dice)
    joints = filmed.joints
    mounted, filming = Cameras.anywhere(cameras, dice), torch.arange(len(joints)) // takes % cameras
    each = Cameras(*(values[filming] for values in vars(mounted).values()))
    each = replace(each, speed=ground_speed(joints, preparation.fps))
    pixels = each.film(joints + detector.joint_bias(each.view, recipe, dice), preparation.fps)
    pixels = detector.jitter(pixels, recipe.jitter * each.focal / each.distance, dice)
    walks = [as_sequence(walk, preparation.fps) for walk in pixels.numpy()]
    return walks, list(map(str, filmed.labels.tolist())), list(map(str, filming.tolist()))


def _simulated_sites(sdk: GaitSDK) -> Iterator[tuple[NamedWalks, np.ndarray]]:
    for site in range(SITES):
        walks, names, cameras = film_site(PEOPLE, CAMERAS, TAKES, sdk, Dice(SEED, site))
        yield NamedWalks(sdk.embed(walks), names, cameras), lookalike_distances(sdk, walks)
