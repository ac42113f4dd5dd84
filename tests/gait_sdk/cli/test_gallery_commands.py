import csv
import io
import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from gait_sdk import write_poses
from gait_sdk.cli import main
from gait_sdk.model.demo_walks import load_demo_walks


@pytest.fixture
def gait(tmp_path, monkeypatch):
    """Runs a command in a folder that holds people/, and a few loose recordings."""
    monkeypatch.chdir(tmp_path)
    poses = {(walk.person, walk.view): walk.poses for walk in load_demo_walks()}
    for person, name in enumerate(["Ana", "Ben", "Chen"]):
        for view, camera in {54: "door", 90: "hall"}.items():
            (tmp_path / "people" / name / camera).mkdir(parents=True)
            write_poses(f"people/{name}/{camera}/walk.npz", [poses[person, view]])
    walker = replace(poses[3, 90], track_id=1)
    standing = replace(walker, keypoints=walker.keypoints[[0] * 200], track_id=2)
    write_poses("dara.npz", [walker])
    write_poses("standing.npz", [standing])
    write_poses("bystander.npz", [standing, walker])
    write_poses("pair.npz", [walker, replace(poses[0, 90], track_id=2)])
    (tmp_path / "broken.json").write_text("{")
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def enrolled(gait):
    assert gait("enroll", "g.db", "people").exit_code == 0
    return gait


def listed(gait):
    return {person["name"]: person["walks"] for person in json.loads(gait("list", "g.db", "--json").stdout)["people"]}


def test_a_folder_is_enrolled_once_with_its_cameras(enrolled):
    again = enrolled("enroll", "g.db", "people", "--json")
    assert again.exit_code == 0 and [walk["status"] for walk in json.loads(again.stdout)["walks"]] == ["present"] * 6
    assert enrolled("list", "g.db").stdout.splitlines()[0].split() == ["Ana", "2", "walks", "door,", "hall"]


def test_enroll_goes_on_past_bad_files(gait):
    result = gait("enroll", "g.db", "Dara", "broken.json", "standing.npz", "dara.npz")
    assert result.exit_code == 2 and "broken.json" in result.stderr
    assert "standing.npz: not walking" in result.stdout and listed(gait) == {"Dara": 1}
    assert gait("enroll", "g.db", "Dara", "standing.npz").exit_code == 1


def test_several_tracks_never_enrol_a_guess(gait, tmp_path):
    refused = gait("enroll", "g.db", "Dara", "pair.npz")
    assert refused.exit_code == 2 and "--track" in refused.stderr and not (tmp_path / "g.db").exists()
    assert gait("enroll", "g.db", "Dara", "pair.npz", "--track", "1").exit_code == 0
    assert gait("enroll", "g.db", "Dara", "bystander.npz").stdout.startswith(
        "Already had Dara from bystander.npz, track 1"
    )


def test_a_forgotten_name_is_not_taken_from_a_path(gait):
    for arguments in (["dara.npz"], ["dara.npz", "bystander.npz"], ["people/Ana", "people/Ben"]):
        result = gait("enroll", "g.db", *arguments)
        assert result.exit_code == 2 and "NAME" in result.stderr


def test_identify_answers_every_track(enrolled):
    result = enrolled("identify", "g.db", "pair.npz", "--camera", "hall", "-k", "2", "--json")
    tracks = {track["track"]: track for track in json.loads(result.stdout)["tracks"]}
    assert result.exit_code == 0 and tracks[2]["name"] == "Ana" and len(tracks[1]["candidates"]) == 2
    nobody = enrolled("identify", "g.db", "standing.npz")
    assert nobody.exit_code == 1 and "unknown (not walking" in nobody.stdout
    mixed = enrolled("identify", "g.db", "broken.json", "people/Ben/door/walk.npz", "--camera", "door")
    assert mixed.exit_code == 2 and "walk.npz: Ben" in mixed.stdout and "broken.json" in mixed.stderr


def test_verify_exits_by_its_answer(enrolled):
    file = "people/Ana/hall/walk.npz"
    assert [enrolled("verify", "g.db", name, file).exit_code for name in ("Ana", "Chen", "Nobody")] == [0, 1, 2]
    answer = json.loads(enrolled("verify", "g.db", "Ana", file, "--rate", "0.02", "--json").stdout)
    assert answer["accepted"] is True and answer["rate"] == 0.02 and answer["score"] >= answer["threshold"]


def test_remove_takes_all_of_the_names_or_none(enrolled):
    assert enrolled("remove", "g.db", "Ana", "Nobody").exit_code == 2
    assert json.loads(enrolled("remove", "g.db", "Ana", "Ben", "--json").stdout)["walks"] == 4
    assert listed(enrolled) == {"Chen": 2}


def test_walks_are_listed_renamed_and_removed(enrolled):
    assert enrolled("rename", "g.db", "Ana", "Ana B").stdout == "Renamed Ana to Ana B\n"
    assert enrolled("rename", "g.db", "Ben", "Chen").exit_code == enrolled("walks", "g.db", "Ana").exit_code == 2
    door, hall = json.loads(enrolled("walks", "g.db", "Ana B", "--json").stdout)["walks"]
    assert (door["camera"], hall["source"]) == ("door", "people/Ana/hall/walk.npz")
    assert "from people/Ana/door/walk.npz at 0." in enrolled("walks", "g.db", "Ana B").stdout
    said = [enrolled("remove-walk", "g.db", str(walk["id"])) for walk in (door, door, hall)]
    assert [each.exit_code for each in said] == [0, 2, 0] and "no longer enrolled" in said[2].stdout
    assert listed(enrolled) == {"Ben": 2, "Chen": 2}


def test_copy_exports_and_imports(enrolled):
    assert enrolled("copy", "g.db", "backup.db").stdout == "Copied 6 new walks\n"
    enrolled("remove", "g.db", "Ana")
    assert json.loads(enrolled("copy", "backup.db", "g.db", "--json").stdout) == {"walks": 2}
    assert listed(enrolled) == {"Ana": 2, "Ben": 2, "Chen": 2}


@pytest.mark.parametrize("arguments", ["list", "identify dara.npz", "verify Ana dara.npz", "remove Ana", "copy new.db"])
def test_a_mistyped_gallery_is_an_error(gait, tmp_path, arguments):
    command, *rest = arguments.split()
    result = gait(command, "typo.db", *rest)
    assert result.exit_code == 2 and "no gallery at typo.db" in result.stderr and not list(tmp_path.glob("*.db"))


def test_names_stay_text_in_terminals_and_spreadsheets(gait):
    name = '=cmd|"x",\x1b[2J\x9b\n[red]李'
    commands = [["enroll", "g.db", name, "dara.npz"], ["identify", "g.db", "dara.npz"], ["list", "g.db"]]
    for arguments in [*commands, ["verify", "g.db", name, "dara.npz"]]:
        assert r"\x1b[2J\x9b\n[red]李" in gait(*arguments).stdout
    assert listed(gait) == {name: 1}
    rows = list(csv.reader(io.StringIO(gait("list", "g.db", "--csv").stdout)))
    assert rows[1:] == [['\'=cmd|"x",\\x1b[2J\\x9b\\n[red]李', "1", ""]]


@pytest.mark.parametrize("ids", [(0, 0), (None, None), (None, 0)])
def test_tracks_without_an_id_of_their_own_can_be_chosen(gait, ids):
    walks = [replace(walk.poses, track_id=each) for walk, each in zip(load_demo_walks()[::6], ids, strict=False)]
    write_poses("two.npz", walks)
    shown = [str(track["track_id"]) for track in json.loads(gait("inspect", "two.npz", "--json").stdout)["tracks"]]
    assert all(gait("enroll", "g.db", "Ana", "two.npz", "--track", each).exit_code == 0 for each in shown)
    assert listed(gait) == {"Ana": 2}


def test_a_swapped_gallery_and_name_make_no_gallery(enrolled, tmp_path):
    result = enrolled("enroll", "Dara", "g.db", "dara.npz")
    assert result.exit_code == 2 and "NAME" in result.stderr and not (tmp_path / "Dara").exists()


@pytest.mark.parametrize(
    "arguments",
    ["{}", "list g.db {}", "identify g.db {} --json", "enroll Dara {} dara.npz", "inspect {}", "remove g.db {}"],
)
def test_a_url_in_the_wrong_place_keeps_its_password(enrolled, tmp_path, arguments):
    result = enrolled(*(word.format(f"postgresql://ana:hunter2@/db?host={tmp_path}") for word in arguments.split()))
    assert result.exit_code == 2 and "URL" in result.stderr and "hunter2" not in result.output


@pytest.mark.parametrize("arguments", ["list {}", "copy {} new.db", "copy new.db {}", "watch {}"])
def test_a_url_in_its_place_reaches_the_store(gait, tmp_path, arguments):
    pytest.importorskip("psycopg")
    result = gait(*(word.format(f"postgresql://ana:hunter2@/db?host={tmp_path}") for word in arguments.split()))
    assert "the gallery at postgresql://ana@" in result.stderr and "hunter2" not in result.output


def test_enroll_says_what_a_folder_left_out(gait, tmp_path):
    (tmp_path / "people" / "Eli").mkdir()
    (tmp_path / "dara.npz").rename(tmp_path / "people" / "dara.npz")
    notes = gait("enroll", "g.db", "people").stderr
    assert "Eli: the folder holds no pose files" in notes and "dara.npz: not inside a person's folder" in notes


def test_identify_takes_a_folder_of_recordings(enrolled):
    assert len(json.loads(enrolled("identify", "g.db", "people", "--json").stdout)["tracks"]) == 6
