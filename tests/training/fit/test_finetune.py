import json
import sys

import numpy as np
import pytest
import torch

from gait_sdk import Gallery, PoseSequence
from gait_sdk.matching.scoring.calibration import Calibration
from training.checkpoint import load_calibration, load_model
from training.datasets import open_dataset
from training.datasets.gallery import open_gallery
from training.datasets.provenance import people_trained_on
from training.evaluation.naming import Naming
from training.fit.finetune_trials import REPORT_FILE, Report, trial_splits

OPTIONS = ["--steps", 2, "--people", 8, "--clips", 2, "--no-calibration"]
NAMES = ["Anastasia", "Bonifacio", "Cassandra", "Demetrius", "Esperanza"]


@pytest.fixture(scope="module")
def gallery(filmed, tmp_path_factory):
    """Each person has two recordings of two walks."""
    path = tmp_path_factory.mktemp("gallery") / "people.db"
    with Gallery(path) as people:
        for walk in filmed(train=5, test=0, views=(45, 90), seconds=3.0):
            name = NAMES[walk.person]
            people.enroll(name, PoseSequence(walk.poses, 25, source=f"{name}-{walk.take}.mp4"), camera=str(walk.view))
    return path


@pytest.fixture(scope="module")
def tuned(gait_train, gallery, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "site"
    return out, gait_train("finetune", gallery, "--out", out, *OPTIONS)


def test_it_learns_from_every_walk_of_a_gallery_and_reports_on_trials(tuned, gallery):
    out, printed = tuned
    assert "Walks named changed by" in printed and "holds these people's gaits" in printed
    report = json.loads((out / REPORT_FILE).read_text())
    assert [(report[stage]["questions"], report[stage]["strangers"]) for stage in ("before", "after")] == [(24, 12)] * 2
    assert len(people_trained_on(out, open_gallery(str(gallery)).train)) == 5

    before, after = load_model("default").state_dict(), load_model(out).state_dict()
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed and not any(name.startswith("generator.") or "running" in name for name in changed)
    assert max((before[name] - after[name]).abs().max() for name in changed) < 0.01


def test_its_files_are_private_and_hold_no_names(tuned):
    for path in [tuned[0], *tuned[0].rglob("*")]:
        assert sys.platform == "win32" or not path.stat().st_mode & 0o077, path
        assert path.is_dir() or not any(name.encode() in path.read_bytes() for name in NAMES)


def test_a_gallery_trusts_the_people_that_the_model_learned_less(tuned):
    before, after = (Calibration.from_dict(load_calibration(source)) for source in ("default", tuned[0]))
    assert after.optimism > before.optimism == 1


def test_a_trial_asks_only_about_recordings_and_strangers_that_it_did_not_learn(gallery):
    dataset, strangers = open_gallery(str(gallery)), []
    for learned, known, unknown in trial_splits(dataset.train, dataset.test):
        assert not {*known.condition, *unknown.condition} & set(learned.condition)
        assert not set(unknown.people) & set(learned.people)
        strangers += unknown.people.tolist()
    assert len(strangers) == len(set(strangers)) == 3


def test_a_data_sets_test_people_are_the_strangers(write_dataset):
    dataset = open_dataset(write_dataset("folders", train=3, test=2))
    for learned, _, strangers in trial_splits(dataset.train, dataset.test):
        assert np.array_equal(learned.people, dataset.train.people)
        assert np.array_equal(strangers.people, dataset.test.people)


@pytest.mark.parametrize(
    ("sizes", "message"),
    [({"train": 3}, "too few people"), ({"train": 4, "views": (90,), "takes": 1}, "two usable walks")],
)
def test_too_little_to_check_on_stops_before_training(gait_train, write_dataset, tmp_path, sizes, message):
    data = write_dataset("folders", test=0, **sizes)
    assert message in gait_train("finetune", data, "--out", tmp_path / "run", *OPTIONS, code=2)
    assert not (tmp_path / "run").exists()


def test_an_empty_gallery_is_named(gait_train, tmp_path):
    Gallery(tmp_path / "empty.db", create=True).close()
    assert "no one is enrolled" in gait_train("finetune", tmp_path / "empty.db", "--out", tmp_path / "run", code=2)


@pytest.mark.parametrize(
    ("named", "strangers", "advice"), [(60, 2, "use the new"), (51, 0, "keep the model"), (70, 5, "more strangers")]
)
def test_the_verdict_needs_a_gain_and_the_stranger_rate(named, strangers, advice):
    assert (
        advice in Report(Naming(90, 50, 0, 1, 0.5, 100, 100), Naming(90, named, 0, strangers, 0.5, 100, 100)).verdict()
    )
