import gc
import io
import json
import tracemalloc
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError, GaitStream, Gallery
from gait_sdk.poses.skeletons import SKELETONS
from gait_sdk.stream import FrameError
from gait_sdk.stream.events import EventOptions, watch
from gait_sdk.stream.lines import read_lines


class CountingGallery:
    """Names everyone, and notes what it was asked."""

    removals = 0

    def __init__(self):
        self.asked, self.down = [], False

    def identify(self, walk, k, camera, looks):
        if self.down:
            raise GaitError("the server is down")
        self.asked.append(SimpleNamespace(seconds=walk.seconds, camera=camera, looks=looks))
        return SimpleNamespace(name="Ana", reason=None, candidates=())


def play(stream, poses, start=0.0, fps=30):
    return [track for frame, pose in enumerate(poses) for track in stream.update([pose], start + frame / fps)]


def test_an_answer_comes_after_enough_walking_and_is_refined_a_bounded_number_of_times(sdk, walk):
    gallery = CountingGallery()
    stream = GaitStream(sdk, gallery, camera="hall")
    states = play(stream, walk(seconds=40))
    assert {state.track_id for state in states} == {0}
    assert states[30].name is None and states[30].reason.startswith("too short")
    assert states[75].name == "Ana"
    (last,) = stream.flush()
    assert (last.finished, last.name, last.looks) == (True, "Ana", 4)
    assert [ask.seconds for ask in gallery.asked] == pytest.approx([2, 4, 8, 16], abs=0.6)
    assert {(ask.camera, ask.looks) for ask in gallery.asked} == {("hall", 4)}


@pytest.mark.parametrize(("seconds", "looks"), [(0.8, 0), (1.6, 1), (3, 2), (12, 4)])
def test_the_end_of_a_track_uses_all_of_its_walking(sdk, walk, seconds, looks):
    stream = GaitStream(sdk)
    play(stream, walk(seconds=seconds), start=1.8e9)
    (last,) = stream.flush()
    assert (last.looks, last.name) == (looks, None)
    assert stream.flush() == []
    if looks:
        assert last.embedding @ sdk.embed(walk(seconds=seconds)) > 0.999
    else:
        assert last.embedding is None and last.reason.startswith("too short")


@pytest.fixture
def named(sdk, walk, tmp_path):
    """A gallery, and a stream whose one track it has named. The next look is 2 s away."""
    with Gallery(tmp_path / "people.db", sdk) as gallery:
        gallery.enroll("Ben", walk(1), fps=30)
        first = play(GaitStream(sdk), walk()[:70])[-1]
        gallery.enroll("Ana", first.walk)
        stream = GaitStream(sdk, gallery)
        assert play(stream, walk()[:70])[-1].name == "Ana"
        yield gallery, stream


def candidates(track):
    return [candidate.name for candidate in track.candidates]


@pytest.mark.parametrize(("removed", "name", "left"), [("Ana", None, "Ben"), ("Ben", "Ana", "Ana")])
def test_a_removed_person_leaves_a_live_track_at_the_next_frame(named, walk, removed, name, left):
    gallery, stream = named
    gallery.remove(removed)
    (track,) = play(stream, walk()[70:71], start=70 / 30)
    assert (track.name, candidates(track), track.looks) == (name, [left], 1)
    assert name or "removed" in track.reason


@pytest.mark.parametrize("frames", [0, 16], ids=["at the end", "in half a second"])
def test_a_removal_through_another_connection_is_noticed(named, walk, tmp_path, frames):
    _, stream = named
    with Gallery(tmp_path / "people.db") as other:
        other.remove("Ana")
    track = (play(stream, walk()[70 : 70 + frames], start=70 / 30) or stream.flush())[-1]
    assert (track.name, candidates(track)) == (None, ["Ben"])


def test_the_gallery_is_asked_about_removals_twice_a_second(named, walk):
    gallery, stream = named
    with patch.object(gallery, "removed_among", wraps=gallery.removed_among) as asked:
        assert play(stream, walk()[70:102], start=70 / 30)[-1].name == "Ana"
    assert asked.call_count == 2


def test_watching_reports_a_removal_as_a_new_answer(named, sdk, walk):
    gallery, _ = named
    lines = "\n".join(json.dumps({"keypoints": [pose.tolist()]}) for pose in walk()[:90])
    names = []
    for event in watch(GaitStream(sdk, gallery), read_lines(io.BytesIO(lines.encode()), 30), EventOptions()):
        if event["event"] == "answer":
            names.append(event["name"])
            if event["name"]:
                gallery.remove(event["name"])
    assert names == ["Ana", None]


def test_names_come_from_a_real_gallery(sdk, walk, tmp_path):
    with Gallery(tmp_path / "people.db", sdk) as gallery:
        for person in range(3):
            gallery.enroll(f"person {person}", walk(person, seconds=3), fps=30)
        stream = GaitStream(sdk, gallery, k=2)
        play(stream, walk(1, seconds=3))
        (last,) = stream.flush()
        expected = gallery.identify(last.walk, k=2, looks=4)
    assert last.candidates[0].name == "person 1"
    assert (last.name, last.candidates) == (expected.name, tuple(expected.candidates))


@given(st.integers(0, 999))
def test_an_uneven_rate_gives_the_same_walk(sdk, walk, seed):
    fine = walk(seconds=3, fps=120)
    stream = GaitStream(sdk)
    for frame in np.cumsum(np.random.default_rng(seed).integers(2, 9, 200)):
        if frame < len(fine):
            stream.update(fine[frame][None], frame / 120)
    (last,) = stream.flush()
    frames = (last.first_seen + np.arange(len(last.walk)) / last.walk.fps) * 120
    error = np.linalg.norm(last.walk.keypoints - fine[frames.round().astype(int)], axis=-1)
    assert error.mean() < 0.01 * np.ptp(fine[0, :, 1])


@pytest.mark.parametrize("joints", [18, 25, 33, 133])
def test_other_skeletons_and_coordinates_from_0_to_1(sdk, walk, joints):
    poses = np.zeros((60, joints, 2))
    poses[:, SKELETONS[joints]] = walk(seconds=2)[..., :2] / [1280, 720]
    with pytest.raises(FrameError, match="image_size"):
        play(GaitStream(sdk), poses)
    stream = GaitStream(sdk, image_size=(1280, 720))
    play(stream, poses)
    assert stream.flush()[0].embedding @ sdk.embed(walk(seconds=2)) > 0.999


def test_someone_standing_is_not_asked_about_until_they_walk(sdk, walk):
    gallery, poses = CountingGallery(), walk()
    stream = GaitStream(sdk, gallery)
    waiting = play(stream, [poses[0]] * 900)[-1]
    assert waiting.reason.startswith("not walking") and not gallery.asked
    walking = play(stream, poses, start=30)[-1]
    assert (walking.track_id, walking.name) == (waiting.track_id, "Ana")


def test_tracks_follow_the_order_of_the_frame_and_finish_once(sdk, walk):
    stream, people = GaitStream(sdk), np.array([walk(0), walk(1) + np.float32([0, 900, 0])])
    for frame in range(60):
        order = [frame % 2, 1 - frame % 2]
        tracks = stream.update(people[order, frame], frame / 30, np.array([10, 11])[order])
        assert [(t.index, t.track_id, t.estimator_id) for t in tracks] == [(i, p, 10 + p) for i, p in enumerate(order)]
    empties = [None, [], np.zeros((0, 17, 3)), np.zeros((1, 0, 3)), np.zeros((2, 17, 3))]
    later = [track for frame in range(60, 300) for track in stream.update(empties[frame % 5], frame / 30)]
    assert [(t.track_id, t.finished, t.index, t.last_seen) for t in later] == [(p, True, None, 59 / 30) for p in (0, 1)]


def test_a_name_never_passes_to_whoever_appears_in_its_place(sdk, walk):
    stream, poses = GaitStream(sdk, CountingGallery()), walk()
    assert play(stream, poses[:90])[-1].name == "Ana"
    states = play(stream, poses[105:75:-1], start=3.5)
    assert {state.name for state in states if not state.finished} == {None}
    (ended,) = [state for state in states if state.finished]
    assert (ended.name, ended.last_seen, len(ended.walk)) == ("Ana", 89 / 30, 90)


def test_a_name_returns_after_an_occlusion(sdk, walk):
    stream, poses = GaitStream(sdk, CountingGallery()), walk(seconds=5)
    play(stream, poses[:90])
    back = play(stream, poses[110:], start=110 / 30)
    assert back[0].returning
    assert (back[-1].track_id, back[-1].name) == (0, "Ana")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"timestamp": 0.5}, "backwards"),
        ({"timestamp": 44 / 30}, "twice"),
        ({"timestamp": float("nan")}, "finite"),
        ({"timestamp": 1.8e12}, "milliseconds"),
        ({"timestamp": "2"}, "number of seconds"),
        ({"keypoints": np.ones((480, 640, 3))}, "people, joints"),
        ({"keypoints": "text"}, "numbers"),
        ({"keypoints": np.ones((1001, 17, 3))}, "limit"),
        ({"track_ids": [1, 2]}, "one id for each"),
    ],
)
def test_a_refused_frame_changes_nothing(sdk, walk, change, message):
    stream, poses = GaitStream(sdk), walk(seconds=3)
    play(stream, poses[:45])
    with pytest.raises(FrameError, match=message):
        stream.update(**{"keypoints": poses[45:46], "timestamp": 99.0, **change})
    play(stream, poses[45:], start=1.5)
    np.testing.assert_array_equal(stream.flush()[0].walk.keypoints, poses)


@pytest.mark.parametrize("wrong", [{"sdk": None}, {"gallery": "people.db"}, {"k": 0}, {"image_size": (1, 1)}])
def test_wrong_settings_fail_at_once(sdk, wrong):
    with pytest.raises(GaitError):
        GaitStream(**{"sdk": sdk, **wrong})


def test_the_caller_may_reuse_its_buffer(sdk, walk):
    stream, buffer = GaitStream(sdk), np.empty((1, 17, 3), np.float32)
    for frame, pose in enumerate(walk(seconds=2)):
        buffer[0] = pose
        stream.update(buffer, frame / 30)[0].keypoints[:] = 0
    np.testing.assert_array_equal(stream.flush()[0].walk.keypoints, walk(seconds=2))


@pytest.mark.parametrize("fps", [1, 0.03])
def test_frame_numbers_or_milliseconds_as_timestamps_are_pointed_out(sdk, walk, fps):
    assert "timestamps in seconds" in play(GaitStream(sdk), walk(), fps=fps)[-1].reason


def test_a_failing_gallery_loses_no_track(sdk, walk):
    gallery = CountingGallery()
    stream = GaitStream(sdk, gallery)
    play(stream, walk(seconds=1.6))
    gallery.down = True
    with pytest.raises(GaitError, match="down"):
        stream.flush()
    gallery.down = False
    assert [track.name for track in stream.flush()] == ["Ana"]


def test_memory_is_flat_with_passers_by_and_someone_who_never_leaves(sdk, walk):
    stream, poses, used = GaitStream(sdk), walk(seconds=3, fps=10), []
    tracemalloc.start()
    for frame in range(600):
        passer = poses[frame % 30] + np.float32([0, 900, 0])
        stream.update([poses[0], passer], frame / 10)
        if frame % 300 == 299:
            gc.collect()
            used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] - used[0] < 30_000  # keeping either person's poses would take 60,000
