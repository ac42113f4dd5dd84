import json

import numpy as np
import torch

from export.pipeline import export_model
from gait_sdk import GaitSDK
from training.checkpoint import load_model
from training.datasets import open_dataset
from training.fit import validation
from training.fit.batches import Batches
from training.fit.data import split
from training.fit.distributed import DistributedContext
from training.fit.recognizer import RecognizerStage
from training.fit.settings import Choices
from training.fit.starting import new_model


def recognizer_stage(dataset, **choices):
    parts, context = split([dataset], 0, film=False), DistributedContext(torch.device("cpu"))
    settings = Choices("paper", window=12, **choices).settings(parts)
    batches = Batches(parts, settings.config.preparation, settings.recipe, context.device)
    return RecognizerStage(new_model(settings), batches, settings.schedule, 0, context)


def test_it_takes_views_frames_and_schedule_from_the_benchmark(write_dataset):
    for layout, window in (("casia-b", 60), ("oumvlp-pickles", 30)):
        [part] = split([open_dataset(write_dataset(layout))], 0, film=False)
        settings = Choices("paper").settings([part])
        assert len(part.walks.people) == 3 and not len(part.held_out)
        assert settings.config.views == (0, 90, 180)
        assert (settings.config.preparation.window, settings.config.preparation.fps) == (window, 25)
    schedule = settings.schedule
    assert schedule.lugan.total(3200) == 20 * 100 and schedule.recognizer.total(1280) == 500 * 10
    assert schedule.losses.generator_steps == 50 and not schedule.losses.reconstruction
    assert {schedule.recognizer.rate_at(step, 100) for step in range(100)} == {1e-3}


def test_it_learns_to_tell_apart_people_that_it_never_saw(write_dataset):
    dataset = open_dataset(write_dataset("folders", train=60, test=60, views=(90,), seconds=0.5))
    stage = recognizer_stage(dataset, steps=20, people=16, views=())
    # Without batch statistics the untrained network does no better than chance, which would be too easy to beat.
    clips = [stage.batches.people(stage.schedule, stage.rng(step)).poses for step in range(3)]
    torch.optim.swa_utils.update_bn(clips, stage.model)
    before = validation.score(stage.model, dataset.test).mean_average_precision
    for step in range(stage.steps):
        stage.step(step)
    assert validation.score(stage.model, dataset.test).mean_average_precision.value > before.value + 5


def test_in_training_each_clip_stands_in_for_its_own_view(write_dataset):
    stage = recognizer_stage(open_dataset(write_dataset("casia-b", seconds=0.6)), people=4, views=(0, 90))
    batch, seen = stage.batches.people(stage.schedule, stage.rng(0)), []
    stage.model.generative.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    stage.step(0)
    is_source = (seen[0] - stage.model.normalise(batch.poses).pose[:, None]).abs().amax((2, 3, 4)) < 1e-6
    assert is_source.any() and torch.equal(is_source, batch.angles[:, None] == torch.tensor([0, 90]))


def test_it_trains_evaluates_and_exports(gait_train, tiny, write_dataset, tmp_path, walk):
    data, run = write_dataset("casia-b", views=(0, 90), seconds=0.6), tmp_path / "run"
    gait_train("fit", data, "--out", run, *tiny, "--preset", "paper", "--people", 2, "--window", 12, "--views", 90)
    gait_train("evaluate", run, data, "--out", tmp_path / "report", "--no-plots", "--device", "cpu")
    assert json.loads((tmp_path / "report" / "report.json").read_text())
    assert load_model(run).config.preset == "paper"
    assert all(file.cosine >= 0.9999 for file in export_model(run, tmp_path / "onnx"))
    with GaitSDK(tmp_path / "onnx" / "embedder.onnx") as sdk:
        assert np.isclose(np.linalg.norm(sdk.embed(walk(seconds=0.6))), 1)
        assert sdk.generate_views(walk(seconds=0.6)).shape == (1, 18, 17, 2)
