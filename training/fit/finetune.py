"""Fine-tuning: a trained model learns the very people whom a gallery is to name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from gait_sdk.errors import InputError
from gait_sdk.matching.scoring.calibration import Calibration
from training.checkpoint import load_calibration, load_model
from training.datasets import Dataset
from training.fit import validation
from training.fit.batches import Batches
from training.fit.data import FEWEST_PEOPLE, Part, split
from training.fit.distributed import DistributedContext
from training.fit.recognizer import RecognizerStage
from training.fit.run import Job, flushing_denormals
from training.fit.schedule import FINETUNE
from training.fit.settings import Choices, Settings
from training.models import GaitModel

STEPS_PER_PERSON, FEWEST_STEPS, MOST_STEPS = 20, 200, 4000
KEPT = 0.5  # of the starting weights. Going far and coming halfway back names more people than going half as far
# The people that a model has learned lie further apart than strangers lie from them, so a gallery that takes them for
# strangers would set its threshold too low. This much about kept the rate on simulated sites.
OPTIMISM = 1.02


def plan(dataset: Dataset, start: Path, choices: Choices, out: Path, calibrate: bool = True) -> Job:
    """It learns from everyone but the set's test people. `calibrate` matters only if `start` has no calibration."""
    [part] = split([dataset], 0, film=False)
    people = len(part.walks.people)
    if people < FEWEST_PEOPLE or people + len(dataset.test.people) < 2 * FEWEST_PEOPLE:
        raise InputError(
            f"{dataset.source} has too few people: fine-tuning needs {2 * FEWEST_PEOPLE}, so that it can be tried "
            "with some as strangers. `gait adapt` needs no names"
        )
    steps = choices.steps or min(max(STEPS_PER_PERSON * people, FEWEST_STEPS), MOST_STEPS)
    settings = Settings(load_model(start).config, replace(choices, steps=steps).schedule(FINETUNE), choices.seed)

    def finish(model: GaitModel) -> dict[str, Any]:
        _move_back(model, start)
        inherited = load_calibration(start)
        return tuned_calibration(inherited or (validation.calibrate(model, {}) if calibrate else None))

    return Job(settings, [part], out, start=start, finish=finish)


def tuned_in_memory(start: Path, settings: Settings, part: Part, context: DistributedContext) -> GaitModel:
    """What a run would give for these walks, with nothing written."""
    model = load_model(start).to(context.device)
    batches = Batches([part], settings.config.preparation, settings.recipe, context.device)
    stage = RecognizerStage(model, batches, settings.schedule, settings.seed, context)
    with flushing_denormals():
        for step in range(stage.steps):
            stage.step(step)
    _move_back(model, start)
    return model.eval()


def tuned_calibration(stored: dict[str, Any] | None) -> dict[str, Any]:
    calibration = Calibration.from_dict(stored)
    return replace(calibration, optimism=calibration.optimism * OPTIMISM).to_dict()


@contextmanager
def private_files() -> Iterator[None]:
    """Tuned weights hold people's gaits, so all that is made inside is for its owner alone, logs included."""
    previous = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(previous)


def _move_back(model: GaitModel, start: Path) -> None:
    with torch.no_grad():
        for tuned, first in zip(model.parameters(), load_model(start).parameters(), strict=True):
            tuned.lerp_(first.to(tuned.device), KEPT)
