import json
import shutil

import filelock
import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from training.checkpoint import load_calibration, load_model
from training.datasets import open_dataset
from training.datasets.provenance import people_trained_on
from training.fit.data import split


@pytest.fixture(scope="module")
def data(write_dataset):
    return [write_dataset("motion", train=5, test=0), write_dataset("folders", train=5, test=2)]


@pytest.fixture(scope="module")
def finished(gait_train, tiny, data, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    return out, gait_train("fit", *data, "--out", out, *tiny)


def same(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))


def test_a_mix_of_3d_and_2d_sets_trains_validates_and_logs(finished):
    out, printed = finished
    assert "left" in printed and "Held-out rank-1 at step 2: motion_train" in printed
    assert {path.name for path in out.glob("*.safetensors")} == {"model.safetensors", "lugan.safetensors"}
    tags = EventAccumulator(str(out / "logs" / "recognizer")).Reload().Tags()["scalars"]
    assert {"loss/source", "loss/generative", "rate", "held-out rank-1/motion_train"} <= set(tags)


def test_held_out_and_test_people_are_not_trained_on(finished, data):
    out, _ = finished
    for path, held in zip(data, json.loads((out / "held-out.json").read_text()).values(), strict=True):
        dataset = open_dataset(path)
        assert len(held) == 2
        assert set(people_trained_on(out, dataset.train)) == set(dataset.train.people) - set(held)
        assert not len(people_trained_on(out, dataset.test))
    [part] = split([open_dataset(data[0])], 0.1)
    assert set(part.motion.subject.astype(str)) == set(part.walks.people)


def test_a_lugan_trained_alone_is_reused_frozen_and_changes_nothing(gait_train, tiny, data, finished, tmp_path):
    gait_train("fit", *data, "--out", tmp_path / "a", *tiny, "--stage", "lugan")
    assert not (tmp_path / "a" / "model.safetensors").exists()
    gait_train("fit", *data, "--out", tmp_path / "b", *tiny, "--generator", tmp_path / "a")
    model = load_model(tmp_path / "b")
    assert same(model.generator, load_model(tmp_path / "a" / "lugan.safetensors").generator)
    assert same(model, load_model(finished[0]))


@pytest.mark.parametrize(
    ("switches", "expected"),
    [
        (["--no-views", "--graph", "plain"], {"views": (), "levels": ()}),
        (["--levels", "part", "--direct-q", "--views", "90,0"], {"levels": ("part",), "lu": False, "views": (0, 90)}),
        (["--paper-losses"], {"views": (0, 90, 180)}),
    ],
)
def test_ablation_switches(gait_train, tiny, data, tmp_path, switches, expected):
    printed = gait_train("fit", data[1], "--out", tmp_path, *tiny, *switches)
    config = load_model(tmp_path).config
    assert {name: getattr(config, name) for name in expected} == expected
    assert ("reconstruction" in printed) == ("--direct-q" in switches)


def test_simulated_people_alone_give_a_calibrated_model(gait_train, tiny, tmp_path):
    printed = gait_train("fit", "--out", tmp_path, *tiny, "--steps", 1, "--no-views", "--calibration")
    assert "simulated people" in printed
    assert load_calibration(tmp_path)


def test_a_finished_run_is_never_overwritten(gait_train, tiny, finished):
    before = (finished[0] / "model.safetensors").read_bytes()
    assert "finished run" in gait_train("fit", "--out", finished[0], *tiny, code=2)
    assert (finished[0] / "model.safetensors").read_bytes() == before


def test_a_folder_in_use_is_refused(gait_train, tiny, tmp_path):
    with filelock.FileLock(tmp_path / ".lock"):
        assert "another process" in gait_train("fit", "--out", tmp_path, *tiny, code=2)


def test_a_loss_that_is_not_finite_stops_and_the_last_good_checkpoint_stays(gait_train, tiny, data, tmp_path):
    options = ["--no-views", "--steps", 50, "--rate", 1e30, "--save-every", 0]
    assert "loss is not finite at step 2" in gait_train("fit", data[1], "--out", tmp_path, *tiny, *options, code=2)
    assert all(value.isfinite().all() for value in load_model(tmp_path / "latest.safetensors").parameters())
    assert not (tmp_path / "model.safetensors").exists()


def test_wrong_input_stops_with_the_cause_before_anything_is_written(
    gait_train, tiny, data, finished, write_dataset, tmp_path
):
    both = shutil.copytree(data[1], tmp_path / "both")
    shutil.copytree(both / "train" / "train person 0", both / "test" / "train person 0")
    (tmp_path / "empty").mkdir()
    np.savez(tmp_path / "other.npz", numbers=np.ones(3))
    cases = {
        "does not exist": [tmp_path / "typo"],
        str(tmp_path / "empty"): [tmp_path / "empty"],
        "not a packed set": [tmp_path / "other.npz"],
        "both train and test": [both],
        "only test people": [write_dataset("motion")],
        "same walks": [data[1], data[1]],
        "trains on a data set": ["--preset", "paper"],
        "two known views": [write_dataset("folders", views=(90,)), "--preset", "paper"],
        "no view 45": [data[1], "--paper-losses", "--views", "45"],
        "no hypergraph level": ["--levels", "limb"],
        "its lu is True": ["--direct-q", "--generator", finished[0]],
        "no LUGAN to train": ["--no-views", "--stage", "lugan"],
        "PyTorch sees": ["--device", "cuda:99"],
    }
    for message, arguments in cases.items():
        assert message in gait_train("fit", "--out", tmp_path / "run", *tiny, *arguments, code=2)
    assert not (tmp_path / "run").exists()


@pytest.mark.gpu
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_training_on_cuda(gait_train, tiny, data, tmp_path, preset):
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch is built without CUDA")
    torch.cuda.reset_peak_memory_stats()
    gait_train("fit", *data, "--out", tmp_path, *tiny, "--preset", preset, "--steps", 60, "--device", "cuda")
    losses = [
        event.value for event in EventAccumulator(str(tmp_path / "logs/recognizer")).Reload().Scalars("loss/source")
    ]
    assert torch.cuda.max_memory_allocated() > 0
    assert losses[-1] < losses[0]
