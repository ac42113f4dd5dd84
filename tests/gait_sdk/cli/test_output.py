import json

import pytest
from click.testing import CliRunner

from gait_sdk import write_poses
from gait_sdk.cli import main
from gait_sdk.model.demo_walks import load_demo_walks


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_poses("walk.npz", load_demo_walks()[0].poses)
    return tmp_path


@pytest.mark.parametrize(
    "secret",
    [
        "postgresql://ana:hunter2@/db",
        "postgresql+psycopg://ana:hunter2@/db",
        'postgresql+psycopg://ana:my "own" hunter2@/db',
        "dbname=db password=hunter2",
        "dbname=db password='my hunter2'",
    ],
)
@pytest.mark.parametrize(
    "arguments",
    [
        "{}",
        "list g.db {}",
        "list --{}",
        "embed walk.npz --model={}",
        "embed walk.npz --fps={}",
        "identify g.db {} --json",
    ],
)
def test_no_message_shows_a_password(folder, secret, arguments):
    result = CliRunner().invoke(main, [word.format(secret) for word in arguments.split()])
    assert result.exit_code == 2 and "Error" in result.stderr and "hunter2" not in result.output


def test_a_cameras_password_is_neither_printed_nor_stored(folder):
    camera = "--camera=rtsp://ana:hunter2@camera.invalid/door"
    result = CliRunner().invoke(main, ["enroll", "g.db", "Ana", "walk.npz", camera, "--json"])
    assert json.loads(result.stdout)["walks"][0]["camera"] == "rtsp://ana:***@camera.invalid/door"
    assert b"hunter2" not in (folder / "g.db").read_bytes()


def test_a_crash_is_no_answer_and_shows_no_password(folder, monkeypatch):
    monkeypatch.setattr("gait_sdk.gallery.Gallery", float)
    result = CliRunner().invoke(main, ["list", "postgresql://ana:hunter2@/db"])
    assert result.exit_code == 2 and "ValueError" in result.stderr and "hunter2" not in result.output


@pytest.mark.parametrize("charset", ["cp1252", "cp437"])
def test_names_that_the_encoding_lacks_are_spelled_out(folder, charset):
    for arguments in [
        "enroll g.db Zoë李 walk.npz",
        "verify g.db Zoë李 walk.npz",
        "identify g.db walk.npz",
        "list g.db",
        "list g.db --csv",
        "remove g.db Zoë李",
    ]:
        result = CliRunner(charset).invoke(main, arguments.split())
        assert result.exit_code == 0 and r"Zoë\u674e" in result.stdout
