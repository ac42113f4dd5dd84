import json

import numpy as np

from export.pipeline import export_model
from gait_sdk import GaitSDK
from training.checkpoint import load_model
from training.datasets import open_dataset
from training.fit.data import split
from training.fit.settings import Choices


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
