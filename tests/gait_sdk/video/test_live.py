"""Cameras are recordings here, played at their own pace."""

import json
import socket
import time
from contextlib import closing
from itertools import islice

import av
import numpy as np
import pytest

from gait_sdk import GaitError
from gait_sdk.video import live
from gait_sdk.video.decoding import Video
from gait_sdk.video.feed import open_feed

URL = "rtsp://admin:hunter2@127.0.0.1/door"


class Paced(Video):
    def __iter__(self):
        for frame in super().__iter__():
            time.sleep(0.002)
            yield frame


@pytest.fixture
def connections(monkeypatch):
    """What each attempt to connect gives: a file, or None for a refusal. After the last, all are refused."""
    script = []

    def connect(camera):
        if not script or (path := script.pop(0)) is None:
            raise GaitError("refused")
        return Paced(av.open(str(path)))

    monkeypatch.setattr(live.Camera, "_connect", connect)
    monkeypatch.setattr(live, "RETRY", 0.02)
    return script


def test_a_slow_reader_gets_the_newest_frame(connections, film, playback, walks):
    connections += [film(range(20)), None]
    with closing(live.Camera(URL)) as camera:
        while connections:  # the refusal is used up once the recording has played
            time.sleep(0.01)
        first, second = islice(camera, 2)
    assert np.array_equal(playback(first.picture())[0], walks[0][19]) and second is None


def test_a_lost_camera_is_reconnected_and_time_never_goes_back(connections, film, playback, walks, caplog):
    connections += [film(range(10)), None, None, film(range(10, 120), name="later.mp4")]
    times, deadline = [], time.monotonic() + 30
    with open_feed(URL, playback) as feed:
        for moment, people in feed.frames:
            times.append(moment)
            if any(np.array_equal(people, pose[None]) for pose in walks[0][10:]):
                break
            assert time.monotonic() < deadline
    assert (np.diff(times) > 0).all() and abs(times[-1] - time.time()) < 60
    assert "lost camera" in caplog.text and "is back" in caplog.text and "hunter2" not in caplog.text


def test_a_camera_that_refuses_at_the_start_is_an_error(gait, installed):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = gait("watch", "--input", URL.replace("/door", f":{unused.getsockname()[1]}/door"))
    assert result.exit_code == 2 and "refused" in result.stderr and "hunter2" not in result.output


def test_watch_takes_a_video(gait, installed, film):
    result = gait("watch", "--input", film([*[None] * 30, *range(120)]), "--skeleton", "movenet")
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert [events[place]["event"] for place in (0, 1, 2, -1)] == ["ready", "start", "answer", "end"]
    assert events[1]["timestamp"] == pytest.approx(1)
