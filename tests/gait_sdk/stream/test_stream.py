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
from gait_sdk.gallery.results import Identification
from gait_sdk.poses.skeletons import SKELETONS
from gait_sdk.stream import FrameError
from gait_sdk.stream.events import EventOptions, watch
from gait_sdk.stream.lines import read_lines


class CountingGallery:
    """Names whatever `score` rates above 3, and notes what it was asked."""

    removals = 0

    def __init__(self, score=lambda evidence: 9.0):
        self.asked, self.down, self.score = [], False, score

    def identify(self, evidence, k, looks):
        if self.down:
            raise GaitError("the server is down")
        self.asked.append(SimpleNamespace(seconds=evidence.seconds, camera=evidence.camera, looks=looks))
        best = SimpleNamespace(name="Ana", score=self.score(evidence))
        return Identification("Ana", (best,)) if best.score > 3 else Identification(None, (best,), "no match")

    def removed_among(self, names, mark):
        return set(), 0


def play(stream, poses, start=0.0, fps=30):
    return [track for frame, pose in enumerate(poses) for track in stream.update([pose], start + frame / fps)]


def on_a_treadmill(poses):
    """All of one size, in one place."""
    hips = poses[:, 11:13, :2].mean(1, keepdims=True)
    size = np.ptp(poses[..., 1], axis=1).mean()
    return np.concatenate([400 + (poses[..., :2] - hips) * 200 / size, poses[..., 2:]], -1)


@pytest.fixture(scope="module")
def ana_and_stranger(sdk, walk):
    """Two walks of 17 s on one course, and a gallery that goes by which of them the evidence is closer to."""
    walks = [on_a_treadmill(walk(person, seconds=17.0)) for person in (0, 1)]
    ana, stranger = sdk.embed(walks)
    return *walks, lambda evidence: 8 * evidence.embedding @ (ana - stranger) / (1 - ana @ stranger)


def test_evidence_adds_up_for_as_long_as_a_track_lasts_and_each_piece_is_embedded_once(sdk, walk):
    gallery = CountingGallery()
    with patch.object(sdk, "embed", wraps=sdk.embed) as embed:
        stream = GaitStream(sdk, gallery, camera="hall")
        states = play(stream, on_a_treadmill(walk(seconds=40)))
        (last,) = stream.flush()
    assert {state.track_id for state in states} == {0}
    assert states[30].name is None and states[30].reason.startswith("too short")
    assert {state.name for state in states[60:]} == {"Ana"}
    assert (last.finished, last.name, last.looks, last.walking_seconds) == (True, "Ana", 20, pytest.approx(40))
    assert [len(piece) for call in embed.call_args_list for piece in call.args[0]] == [60] * 20
    assert {(ask.camera, ask.looks) for ask in gallery.asked} == {("hall", 4)}
    assert last.walk.seconds == 20


def test_the_chances_of_a_stranger_sum_to_the_rate_through_any_number_of_absences(sdk, walk):
    gallery, poses = CountingGallery(lambda evidence: 0.0), on_a_treadmill(walk(seconds=5, fps=10.0))
    stream = GaitStream(sdk, gallery)
    states = [state for lap in range(20) for state in play(stream, poses, start=6 * lap, fps=10)]
    assert {state.track_id for state in states} == {0} and len(gallery.asked) >= 40
    assert 0.9 < sum(1 / ask.looks for ask in gallery.asked) < 1
    stream.flush()
    assert sum(1 / ask.looks for ask in gallery.asked) == pytest.approx(1)


@pytest.mark.parametrize("hidden", [0.4, 1.0, 1.4])
def test_a_stranger_who_comes_out_on_her_course_does_not_get_her_name(sdk, ana_and_stranger, hidden):
    ana, stranger, score = ana_and_stranger
    stream = GaitStream(sdk, CountingGallery(score))
    assert play(stream, ana)[-1].name == "Ana"
    states = play(stream, stranger[:200], start=17 + hidden) + stream.flush()
    assert {(state.track_id, state.name) for state in states} == {(0, None)}
    assert states[-1].embedding @ sdk.embed(stranger) > states[-1].embedding @ sdk.embed(ana)


def test_a_stranger_who_takes_a_track_over_unnoticed_soon_loses_the_name(sdk, ana_and_stranger):
    ana, stranger, score = ana_and_stranger
    states = play(GaitStream(sdk, CountingGallery(score)), np.concatenate([ana, stranger]))
    assert states[len(ana)].name == "Ana"
    assert {(state.track_id, state.name) for state in states[len(ana) + 100 :]} == {(0, None)}


def test_after_a_crossing_both_tracks_earn_their_names_again(sdk, ana_and_stranger):
    ana, other, _ = ana_and_stranger
    stream, names = GaitStream(sdk, CountingGallery()), []
    for frame in range(240):
        passing = other[frame] + np.float32([3 * (frame - 120), 0, 0])
        names.append([track.name for track in stream.update([ana[frame], passing], frame / 30)])
    assert names[100] == names[-1] == ["Ana", "Ana"] and names[135] == names[170] == [None, None]


def test_a_glimpse_after_she_has_left_does_not_cost_her_the_name(sdk, walk):
    stream, poses = GaitStream(sdk, CountingGallery()), walk()
    play(stream, poses[:90])
    assert {state.name for state in play(stream, poses[105:108], start=3.5)} == {None}
    assert [track.name for track in stream.flush()] == ["Ana"]


def test_looks_are_spread_over_frames_and_run_in_batches(sdk, walk):
    crowd = walk(seconds=3.5)[:, None] + np.float32([[0, 900 * lane, 0] for lane in range(60)])[:, None]
    with patch.object(sdk, "embed", wraps=sdk.embed) as embed:
        stream = GaitStream(sdk)
        reports = [stream.update(crowd[frame] if frame < len(crowd) else [], frame / 30) for frame in range(180)]
    assert {len(call.args[0]) for call in embed.call_args_list} == {1, 2}
    assert {track.looks for track in reports[104]} == {1}
    finished = [track for report in reports for track in report if track.finished]
    assert [track.walking_seconds for track in finished] == pytest.approx([3.5] * 60, abs=0.25)


@pytest.mark.parametrize("fps", [4.0, 4.5, 5.0])
@pytest.mark.parametrize("jitter", [0, 0.02])
def test_four_frames_a_second_get_an_answer(sdk, walk, fps, jitter):
    stream, poses = GaitStream(sdk, CountingGallery()), walk(seconds=6.0, fps=fps)
    times = np.arange(len(poses)) / fps + np.random.default_rng(0).uniform(-jitter, jitter, len(poses))
    states = [stream.update([pose], time)[0] for pose, time in zip(poses, times, strict=True)]
    assert (states[-1].track_id, states[-1].name) == (0, "Ana")


@pytest.mark.parametrize("view", [45, 90])
@pytest.mark.parametrize(("fps", "name"), [(7.5, None), (16, "Ana"), (60, None)])
def test_slow_walkers_are_named_and_wrong_speeds_are_not(sdk, walk, view, fps, name):
    stream = GaitStream(sdk, CountingGallery())
    states = play(stream, on_a_treadmill(walk(view=view, seconds=6.0)), fps=fps) + stream.flush()
    assert {state.name for state in states} == {None, name}
    assert name or "cadence" in states[-1].reason


def test_a_stream_outlives_a_timestamp_from_the_future(sdk, walk):
    stream, poses = GaitStream(sdk, CountingGallery()), walk()
    stream.update([], 3600)
    with pytest.raises(FrameError, match="backwards"):
        stream.update(poses[0], 0)
    assert play(stream, poses[1:], start=1 / 30)[-1].name == "Ana"


@pytest.mark.parametrize(("seconds", "looks"), [(0.8, 0), (1.6, 1), (3, 2), (7.6, 4)])
def test_the_end_of_a_track_uses_all_of_its_walking(sdk, walk, seconds, looks):
    stream = GaitStream(sdk)
    play(stream, walk(seconds=seconds), start=1.8e9)
    (last,) = stream.flush()
    assert (last.looks, last.name) == (looks, None)
    assert stream.flush() == []
    if looks:
        assert last.walking_seconds == pytest.approx(seconds, abs=0.01)
        assert last.embedding @ sdk.embed(walk(seconds=seconds)) > 0.99
        assert json.loads(last.to_json())["looks"] == looks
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


def test_a_name_is_earned_again_after_an_occlusion(sdk, walk):
    stream, poses = GaitStream(sdk, CountingGallery()), walk(seconds=6)
    play(stream, poses[:90])
    back = play(stream, poses[110:], start=110 / 30)
    assert back[0].returning and {state.name for state in back[:55]} == {None}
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


@pytest.mark.parametrize("frames", [210, 212, 225, 240])
def test_a_track_that_never_walks_ends_with_that_reason(sdk, walk, frames):
    stream = GaitStream(sdk, CountingGallery())
    play(stream, walk()[[0] * frames])
    assert stream.flush()[0].reason.startswith("not walking")
