import json
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from gait_sdk import Gallery
from gait_sdk.cli import main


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
    monkeypatch.setattr("gait_sdk.stream.lines.MAX_LINE_BYTES", 10_000)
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


def timed(lines, change):
    records = map(json.loads, lines)
    return [json.dumps(r | {"timestamp": change(n, r["timestamp"])}).encode() for n, r in enumerate(records)]


@pytest.mark.parametrize("error", [-3600, -1, 1, 3600])
def test_one_wrong_timestamp_costs_only_its_line(lines, error):
    _, found = watch(timed(lines, lambda number, time: time + error * (number == 40)))
    assert [event["line"] for event in found if event["event"] == "error"] == [41]
    assert [event for event in found if event["event"] != "error"] == watch(lines[:40] + lines[41:])[1]


@pytest.mark.parametrize(("change", "errors"), [(-3600, 1), (-2, 1), (3600, 0)])
def test_watching_goes_on_after_the_clock_is_set(lines, change, errors):
    _, found = watch(timed(lines, lambda number, time: time + change * (number >= 20)))
    ends = [event for event in found if event["event"] == "end"]
    assert sum(event["event"] == "error" for event in found) == errors
    assert [event["timestamp"] for event in ends] == [19 / 30, 89 / 30 + change] and ends[1]["embedding"]


def test_a_wrong_first_timestamp_is_outlived(lines):
    assert watch(timed(lines, lambda number, time: time if number else 3600))[1][-1]["embedding"]


def test_movenets_order_of_axes(lines):
    records = [json.loads(line) for line in lines]
    swapped = [json.dumps(r | {"keypoints": [[[y, x, c] for x, y, c in r["keypoints"][0]]]}).encode() for r in records]
    assert watch(swapped, "--skeleton", "movenet")[1] == watch(lines)[1]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_events_arrive_while_the_input_is_open_and_a_signal_ends_every_track(lines, stop):
    command = [sys.executable, "-c", "from gait_sdk.cli import main; main()", "watch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            process.stdin.write(b"\n".join(lines) + b"\n")
            process.stdin.flush()
            assert [json.loads(process.stdout.readline())["event"] for _ in range(3)] == ["ready", "start", "answer"]
            process.send_signal(stop)
            assert json.loads(process.stdout.readlines()[-1])["event"] == "end"
            assert process.wait() == 0
        finally:
            watchdog.cancel()
