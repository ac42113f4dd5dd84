import json

import numpy as np
import pytest
from click.testing import CliRunner

from gait_sdk import PoseSequence, write_poses
from gait_sdk.cli import main


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def file(tmp_path, walk):
    walker, stander = walk(), walk()[:1].repeat(150, axis=0)
    walker[:, 3] = walker[50:52] = 0
    write_poses(tmp_path / "two.npz", [PoseSequence(walker, 30, "$\\a\x1b[2J$"), PoseSequence(stander, 30, 2)])
    return tmp_path / "two.npz"


def test_report(file):
    result = inspect(file)
    assert result.exit_code == 0
    for words in ("gait-poses NPZ", "30 fps, from the file", "yes, 1 of 2", "not walking", "mostly missing: left_ear"):
        assert words in result.stdout
    assert "\x1b" not in result.stdout and "\\x1b" in result.stdout


def test_json(file):
    stander, walker = json.loads(inspect(file, "--json").stdout)["tracks"]
    assert (walker["frames"], walker["missing_frames"], walker["seconds"], walker["usable"]) == (118, 2, 4, True)
    assert walker["missing_joints"] == pytest.approx(1 / 17, abs=1e-4)
    assert stander["reason"].startswith("not walking")


def test_a_file_is_described_but_not_judged_without_its_settings(tmp_path, walk):
    np.save(tmp_path / "a.npy", walk() / (1920, 1080, 1))
    facts = json.loads(inspect(tmp_path / "a.npy", "--json").stdout)
    assert (facts["frames"], facts["fps"], facts["usable"], facts["tracks"][0]["seconds"]) == (120, None, False, None)
    report = inspect(tmp_path / "a.npy").stdout
    assert "--fps" in report and "--image-size" in report
    assert "yes, 1 of 1" in inspect(tmp_path / "a.npy", "--fps", 30, "--image-size", "1920x1080").stdout


def test_a_plot_with_no_name_replaces_nothing(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    file.with_name("two-tracks.png").write_text("mine")
    assert inspect(file, "--plot").exit_code == 0
    assert file.with_name("two-tracks.png").read_text() == "mine"
    assert file.with_name("two-tracks-2.png").read_bytes().startswith(b"\x89PNG")


def test_errors(file):
    assert ".png, .svg or .pdf" in inspect(file, "--plot", file).stderr
    result = inspect(file.with_name("typo.json"))
    assert result.exit_code == 2 and "typo.json: No such file" in result.stderr


def test_one_frame_is_too_short_whatever_the_settings(tmp_path, walk):
    np.save(tmp_path / "a.npy", walk()[:1] / (1920, 1080, 1))
    report = inspect(tmp_path / "a.npy").stdout
    assert "too short: 1 frame" in report and "Usable      no\n" in report


def test_the_passes_of_one_video_are_one_video(tmp_path, walk):
    write_poses(tmp_path / "a.npz", [PoseSequence(walk(), 30, None, 200 * number) for number in range(4)])
    facts = json.loads(inspect(tmp_path / "a.npz", "--json").stdout)
    assert (facts["videos"], facts["frames"], facts["most_people"], len(facts["tracks"])) == (1, 480, 1, 4)


def test_embed_prints_the_same_ids(tmp_path, walk):
    write_poses(tmp_path / "a.npz", [PoseSequence(walk(), 30, track_id) for track_id in (7, 7, None)])
    shown = [track["track_id"] for track in json.loads(inspect(tmp_path / "a.npz", "--json").stdout)["tracks"]]
    lines = CliRunner().invoke(main, ["embed", str(tmp_path / "a.npz")]).stdout.splitlines()
    assert [json.loads(line)["track_id"] for line in lines] == shown == [7, "7.2", "2"]
