"""`enroll`, `identify` and `verify` on recordings with several passes, and what `identify` writes."""

import base64
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import av
import numpy as np
import pytest

from gait_sdk import Gallery, PoseSequence, write_poses
from gait_sdk.gallery.results import Identification, Verification
from gait_sdk.review.clips import MISSING, encode_clip

HOSTILE = '李雷 </script><img src="//x">&amp;'
TWICE = [*range(110), *[None] * 60, *range(5, 120)]


@pytest.fixture
def enrolled(gait, installed, film, walks):
    film(TWICE, "ana.mp4")
    write_poses("ben.npz", PoseSequence(walks[1], 30))
    assert (
        gait("enroll", "g.db", HOSTILE, "ana.mp4").exit_code == gait("enroll", "g.db", "Ben", "ben.npz").exit_code == 0
    )
    return gait


def test_every_pass_is_enrolled_with_its_origin(enrolled):
    with Gallery("g.db") as gallery:
        origins = [(Path(walk.source).name, walk.estimator, walk.start_frame) for walk in gallery.walks(HOSTILE)]
    assert origins == [("ana.mp4", "playback", 0), ("ana.mp4", "playback", 170)]
    again = json.loads(enrolled("enroll", "g.db", HOSTILE, "ana.mp4", "--track", 1, "--track", 0, "--json").stdout)
    assert [(walk["track"], walk["status"]) for walk in again["walks"]] == [(1, "present"), (0, "present")]


@pytest.mark.parametrize("command", [("identify", "g.db"), ("verify", "g.db", HOSTILE)])
def test_one_answer_for_several_files_with_a_camera_each(enrolled, film, command):
    film(name="hall.mp4")
    arguments = (*command, "ana.mp4", "hall.mp4", "--same-person", "--camera", "door", "--camera", "hall")
    printed = json.loads(enrolled(*arguments, "--json").stdout)
    (answer,) = printed.get("tracks", [printed])
    assert [(walk["file"], walk["camera"]) for walk in answer["walks"]] == [
        *[("ana.mp4", "door")] * 2,
        ("hall.mp4", "hall"),
    ]
    assert answer["name"] == HOSTILE and answer.get("accepted", True)
    assert enrolled(*arguments).stdout.startswith("3 walks in 2 files: ")
    assert "not 3 times for 2" in enrolled(*arguments, "--camera", "yard").stderr


def test_walks_are_not_pooled_by_accident(enrolled, walks):
    write_poses("pair.npz", [PoseSequence(walks[n], 30, n) for n in (0, 1)])
    assert "several people" in enrolled("identify", "g.db", "pair.npz", "--same-person").stderr
    assert "add --same-person" in enrolled("verify", "g.db", "Ben", "ben.npz", "ana.mp4").stderr
    assert enrolled("identify", "g.db", "ben.npz", "typo.npz", "--same-person").exit_code == 2


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text)


def test_identify_writes_a_video_and_a_page_in_which_names_stay_text(enrolled):
    result = enrolled("identify", "g.db", "ana.mp4", "--out", "named.mp4", "--report", "review.html", "--json")
    with av.open("named.mp4") as video:
        assert video.streams.video[0].frames == len(TWICE)
    html = Path("review.html").read_text("utf-8")
    page = Page(html)
    assert HOSTILE in page.texts and "img" not in page.tags and not page.attributes & {"src", "href"}
    assert "default-src 'none'" in html and not re.search(r"https?:|url\(", html)
    assert page.tags.count("canvas") == 2 * (1 + 2 + 1)  # each track, beside two walks of one person and one of another
    for track in json.loads(result.stdout)["tracks"]:
        assert f"{track['candidates'][0]['score']:.2f}" in page.texts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("ana.mp4", "--out", "ana.mp4"), "would be lost"),
        (("ben.npz", "--out", "named.mp4"), "needs exactly one"),
        (("ana.mp4", "--out", "named.avi"), "must end in .mp4"),
        (("ana.mp4", "--report", "typo/review.html"), "not a folder"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(gait, film, installed, playback, arguments, cause):
    film(range(2), "ana.mp4")
    result = gait("identify", "g.db", *arguments)
    assert result.exit_code == 2 and cause in result.stderr and not playback.calls


@pytest.mark.parametrize("frames", [1, 2, 120])
def test_a_clip_keeps_the_pose_and_its_gaps(walks, frames):
    poses = walks[0][:frames].copy()
    poses[0, 11:13] = poses[1:2] = 0
    points = np.frombuffer(base64.b64decode(encode_clip(PoseSequence(poses, 30))["points"]), np.int8).reshape(-1, 17, 2)
    np.testing.assert_array_equal(points[..., 0] == MISSING, poses[..., 2] == 0)
    for axis in (0, 1):
        assert np.corrcoef(points[0, 13:, axis], poses[0, 13:, axis])[0, 1] > 0.99


@pytest.mark.parametrize(("score", "later"), [(-5.0, None), (0.0, HOSTILE), (None, HOSTILE)])
def test_a_name_is_not_drawn_on_someone_else_after_an_absence(enrolled, film, monkeypatch, score, later):
    def verify(self, name, stretch, camera):
        return Verification(False, score if stretch.start_frame else 9.0)

    drawn = []
    film([*range(55), *[None] * 15, *range(70, 120)], "hall.mp4")
    monkeypatch.setattr(Gallery, "identify", lambda *a, **k: Identification(HOSTILE))
    monkeypatch.setattr(Gallery, "verify", verify)
    monkeypatch.setattr("gait_sdk.drawing.draw_video", lambda *a: drawn.extend(zip(*a[2:4], strict=True)))
    assert enrolled("identify", "g.db", "hall.mp4", "--out", "named.mp4").exit_code == 0
    assert [(track.start_frame, len(track), name) for track, name in drawn] == [(0, 70, HOSTILE), (70, 50, later)]
