import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from gait_sdk import Gallery, PoseSequence, write_poses
from gait_sdk.cli import main

CAMERAS = {"door": 30, "hall": 90}
PEOPLE = 12


@pytest.fixture
def gait(tmp_path, monkeypatch, walk):
    """Runs a command in a folder that holds the same walks by camera and by person."""
    monkeypatch.chdir(tmp_path)
    for person in range(PEOPLE):
        for camera, view in CAMERAS.items():
            for path in (Path(f"cameras/{camera}/{person}.npz"), Path(f"people/{person}/{camera}/walk.npz")):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_poses(path, [PoseSequence(walk(person, view, seconds=2.0), 30)])
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def tuning(sdk):
    with Gallery("g.db", sdk) as gallery:
        return gallery.adapter and gallery.adapter.to_bytes(), gallery.calibration


def test_adapt_then_calibrate_then_reset(gait, sdk):
    adapted = gait("adapt", "g.db", "cameras", "--json")
    assert adapted.exit_code == 0
    assert json.loads(adapted.stdout)["cameras"] == [{"camera": c, "tracks": PEOPLE, "adapted": True} for c in CAMERAS]
    adapter, models = tuning(sdk)

    calibrated = gait("calibrate", "g.db", "people", "--rate", "0.002", "--plot", "det.png", "--json")
    assert json.loads(calibrated.stdout) == {"walks": 2 * PEOPLE, "people": PEOPLE, "rate": 0.002}
    assert Path("det.png").read_bytes().startswith(b"\x89PNG")
    assert tuning(sdk)[0] == adapter and tuning(sdk)[1].spread != models.spread
    assert "0.2% of strangers" in gait("calibrate", "g.db", "people").stdout

    assert gait("adapt", "g.db", "--reset").exit_code == 0
    assert tuning(sdk) == (None, models)


def test_a_failure_leaves_the_gallery_as_it_was(gait, sdk):
    gait("adapt", "g.db", "cameras")
    before = tuning(sdk)
    few = gait("adapt", "g.db", "people/0")
    assert few.exit_code == 1 and "too few" in few.stdout

    Path("cameras/door/broken.json").write_text("{")
    Path("empty").mkdir()
    for cause, arguments in [
        ("broken.json", ["adapt", "g.db", "cameras"]),
        ("<camera>", ["adapt", "g.db", "empty"]),
        ("enrol people first", ["adapt", "g.db"]),
        ("takes no FOLDER", ["adapt", "g.db", "cameras", "--reset"]),
        ("5 people or more", ["calibrate", "g.db", "people/0"]),
        (".png", ["calibrate", "g.db", "people", "--plot", "g.db"]),
        ("cannot write", ["calibrate", "g.db", "people", "--plot", "missing/det.png"]),
        ("no gallery", ["calibrate", "typo.db", "people"]),
        ("no gallery", ["adapt", "typo.db", "--reset"]),
    ]:
        result = gait(*arguments)
        assert result.exit_code == 2 and cause in result.stderr
    assert tuning(sdk) == before and not Path("typo.db").exists()


def test_adapt_without_footage_uses_the_enrolled_walks_and_draws_the_floors(gait):
    assert gait("enroll", "g.db", "people").exit_code == 0
    adapted = gait("adapt", "g.db", "--plot", "floors.png", "--json")
    assert json.loads(adapted.stdout)["cameras"] == [{"camera": c, "tracks": PEOPLE, "adapted": True} for c in CAMERAS]
    assert Path("floors.png").read_bytes().startswith(b"\x89PNG")


def test_calibrate_takes_a_folders_word_for_whose_passes_these_are(gait, walk, monkeypatch):
    write_poses("people/0/door/walk.npz", [PoseSequence(walk(0, 30, n, 2.0), 30, n, 200 * n) for n in range(2)])
    monkeypatch.setattr("gait_sdk.gallery.walker.MIN_AGREEMENT", 1e9)
    Gallery("g.db", create=True).close()
    assert json.loads(gait("calibrate", "g.db", "people", "--json").stdout)["walks"] == 2 * PEOPLE + 1
