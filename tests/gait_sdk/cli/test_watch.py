import json
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from gait_sdk import Gallery
from gait_sdk.cli import main
from gait_sdk.stream import events


@pytest.fixture
def lines(walk):
    return [
        json.dumps({"timestamp": frame / 30, "keypoints": [pose.tolist()], "track_ids": ["a"]}).encode()
        for frame, pose in enumerate(walk(seconds=3))
    ]


def watch(lines, *arguments):
    result = CliRunner().invoke(main, ["watch", *map(str, arguments)], input=b"\n".join(lines))
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_without_a_gallery_answers_hold_embeddings(lines, sdk, walk):
    result, found = watch(lines)
    assert result.exit_code == 0
    assert [event["event"] for event in found] == ["ready", "start", "answer", "end"]
    assert found[1] == {"event": "start", "track": 0, "estimator_id": "a", "timestamp": 0}
    assert found[-1]["embedding"] @ sdk.embed(walk(seconds=3)) > 0.999


def test_with_a_gallery_answers_hold_candidates(lines, sdk, walk, tmp_path):
    name = 'Zoë\u2028"O\'Neil"'
    with Gallery(tmp_path / "people.db", sdk) as gallery:
        gallery.enroll(name, walk(seconds=3), fps=30)
    result, found = watch(lines, tmp_path / "people.db", "--frames")
    assert result.stdout.isascii()
    assert found[-1]["candidates"][0]["name"] == name
    assert "embedding" not in found[-1]
    assert [event["people"][0]["track"] for event in found if event["event"] == "frame"] == [0] * 90


def test_a_mistyped_gallery_fails_before_any_event(lines, tmp_path):
    result, found = watch(lines, tmp_path / "poeple.db")
    assert (result.exit_code, found, list(tmp_path.iterdir())) == (2, [], [])
    assert "poeple.db" in result.stderr


def test_bad_lines_are_reported_by_number_and_lose_nothing(lines, monkeypatch):
    monkeypatch.setattr(events, "MAX_LINE_BYTES", 10_000)
    bad = [
        lines[40][:100],
        b"\xff\x00\x01",
        b"[" * 9000,
        b" " * 25_000 + b"1",
        b"[1]",
        b'{"timestamp": 50}',
        b'{"keypoints": []}',
        b'{"timestamp": 0, "keypoints": []}',
        b'{"timestamp": NaN, "keypoints": []}',
        b'{"timestamp": 50, "keypoints": [[1, 2], [3]]}',
        b'{"timestamp": 50, "keypoints": {"nose": 1}}',
        b'{"timestamp": 50, "keypoints": [], "track_ids": 3}',
    ]
    result, found = watch([*lines[:40], b"", *bad, *lines[40:]])
    assert [event["line"] for event in found if event["event"] == "error"] == list(range(42, 42 + len(bad)))
    assert [event for event in found if event["event"] != "error"] == watch(lines)[1]
    assert result.exit_code == 2
    assert "line 42" in result.stderr


def test_windows_line_ends_and_a_byte_order_mark(lines):
    assert watch([b"\xef\xbb\xbf" + lines[0], *(line + b"\r" for line in lines[1:])])[1] == watch(lines)[1]


@pytest.mark.parametrize("numbered", [False, True])
def test_fps_stands_in_for_timestamps(lines, numbered):
    records = [json.loads(line) | {"timestamp": None} for line in lines]
    plain = [json.dumps(record | ({"frame": n} if numbered else {})).encode() for n, record in enumerate(records)]
    assert watch(plain, "--fps", 30)[1] == watch(lines)[1]


def test_events_arrive_while_the_input_is_still_open(lines):
    command = [sys.executable, "-c", "from gait_sdk.cli import main; main()", "watch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            process.stdin.write(b"\n".join(lines) + b"\n")
            process.stdin.flush()
            assert [json.loads(process.stdout.readline())["event"] for _ in range(3)] == ["ready", "start", "answer"]
        finally:
            watchdog.cancel()
        assert json.loads(process.communicate()[0])["event"] == "end"
