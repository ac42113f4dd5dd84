import json

import numpy as np
import pytest
from click.testing import CliRunner

from gait_sdk import Gallery, read_poses
from gait_sdk.cli import main as gait
from training.datasets import open_dataset
from training.simulation import simulate_walks

SMALL = ["--people", 2, "--views", 90, "--walks", 1]


def test_the_files_hold_the_simulators_walks(gait_train, tmp_path):
    options = ["--people", 2, "--views", "90,22.5,90", "--seconds", 1, "--fps", 25, "--seed", 7]
    assert "8 walks of 2 simulated people" in gait_train("simulate", tmp_path / "new" / "set", *options)
    [walk] = read_poses(tmp_path / "new/set/sim7-002/22.5/walk2.npz")
    assert walk.fps == 25
    np.testing.assert_array_equal(walk.keypoints, simulate_walks(2, (22.5, 90), 2, 1, 25, seed=7).keypoints[5])
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["set"]


def test_a_split_set_trains_and_evaluates(gait_train, tiny, tmp_path):
    data, run = tmp_path / "set", tmp_path / "run"
    gait_train("simulate", data, "--people", 5, "--test-people", 2, "--views", "45,90", "--seconds", 2)
    dataset = open_dataset(data)
    assert (len(dataset.train), dataset.test.people.tolist()) == (12, ["sim0-004", "sim0-005"])
    gait_train("fit", data, "--out", run, *tiny, "--no-views")
    gait_train("evaluate", run, data, "--out", tmp_path, "--no-plots")
    assert json.loads((tmp_path / "report.json").read_text())["dataset"]["walks"] == 8


def test_sets_with_other_seeds_enrol_as_other_people(gait_train, sdk, tmp_path):
    for seed in "01":
        gait_train("simulate", tmp_path / seed, *SMALL, "--seed", seed)
        assert CliRunner().invoke(gait, ["enroll", str(tmp_path / "people.db"), str(tmp_path / seed)]).exit_code == 0
    with Gallery(tmp_path / "people.db", sdk) as gallery:
        assert gallery.names() == ["sim0-001", "sim0-002", "sim1-001", "sim1-002"]


def test_a_folder_with_files_is_left_alone(gait_train, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not empty" in gait_train("simulate", tmp_path, *SMALL, code=2)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--test-people", 2], "fewer than --people"),
        (["--people", 10**400], "2,000,000 frames"),
        (["--people", 20_000], "2,000,000 frames"),
        (["--views", "side"], "commas"),
        (["--views", "nan"], "between -360 and 360"),
        (["--seconds", 0], "range"),
    ],
)
def test_bad_options_write_nothing(gait_train, tmp_path, options, cause):
    assert cause in gait_train("simulate", tmp_path / "set", *SMALL, *options, code=2)
    assert not any(tmp_path.iterdir())
