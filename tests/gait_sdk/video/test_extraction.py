import wave
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from benchmarks.footage import write_video
from gait_sdk import GaitError, read_poses
from gait_sdk.errors import InputError
from gait_sdk.readers.people import find_recordings
from gait_sdk.video.skipping import MotionGate


@pytest.mark.parametrize("name", ["walk.mp4", "WALK.MOV", "walk.mkv", "walk.ts", "concat:李雷 %d.avi"])
def test_a_video_gives_its_walk_at_its_own_rate(film, playback, walks, name):
    path = film(name="walk." + name.rpartition(".")[2].lower())
    (track,) = read_poses(path.rename(path.with_name(name)), fps=10, skeleton="movenet", estimator=playback)
    assert (track.fps, track.start_frame, track.estimator) == (30, 0, "playback")
    assert track.source.endswith(name)
    np.testing.assert_array_equal(track.keypoints, walks[0])


@pytest.mark.parametrize("rotation", [0, 90, -90, 180])
@pytest.mark.parametrize("pixel_aspect", [Fraction(1), Fraction(2)])
def test_pictures_are_upright_with_square_pixels(film, playback, pixels_off, rotation, pixel_aspect):
    (track,) = read_poses(film(range(40), rotation=rotation, pixel_aspect=pixel_aspect), estimator=playback)
    assert len(track) == 40 and pixels_off(track) < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_an_uneven_rate_gives_an_even_walk(film, playback, pixels_off, sdk, walks, seed):
    kept = np.flatnonzero(np.random.default_rng(seed).random(120) < np.linspace(1, 0.5, 120))
    (track,) = read_poses(film(kept, times=kept / 30), estimator=playback)
    assert track.seconds == pytest.approx((kept[-1] + 1) / 30, abs=0.05) and track.keypoints[..., 2].all()
    assert pixels_off(track) < 10
    assert sdk.embed(track) @ sdk.embed(walks[0]) > 0.9


def test_of_sixty_frames_a_second_thirty_are_estimated(film, playback, pixels_off):
    (track,) = read_poses(film(np.arange(240) // 2, fps=60), estimator=playback)
    assert (track.fps, playback.calls) == (30, 120) and pixels_off(track) < 1e-3


def test_recordings_joined_end_to_end_follow_each_other(film, playback):
    path = film([*range(120), *[None] * 60], name="walk.ts")
    path.write_bytes(path.read_bytes() * 2)
    assert [(track.start_frame, len(track)) for track in read_poses(path, estimator=playback)] == [(0, 120), (180, 120)]


@pytest.mark.parametrize("restless", [False, True])
def test_empty_footage_is_skipped_and_the_walks_stay_whole(tmp_path, playback, monkeypatch, restless):
    numbers, rng = [*[None] * 517, *range(60), *[None] * 563, *range(60, 120)], np.random.default_rng(0)

    def picture(number):
        picture = playback.picture(number)
        picture[24:, :16] = rng.integers(256) if restless else 0  # leaves in the wind
        return picture

    path = write_video(tmp_path / "hall.mp4", map(picture, numbers))
    tracks, calls = read_poses(path, estimator=playback), playback.calls
    assert calls < len(numbers) / (3 if restless else 8)
    monkeypatch.setattr(MotionGate, "wants", lambda gate, frame: True)
    for track, whole in zip(tracks, read_poses(path, estimator=playback), strict=True):
        assert (track.track_id, track.start_frame) == (whole.track_id, whole.start_frame) in [(0, 517), (1, 1140)]
        np.testing.assert_array_equal(track.keypoints, whole.keypoints)


def test_someone_who_makes_no_motion_is_found_from_their_first_frame(film, playback, monkeypatch):
    monkeypatch.setattr("gait_sdk.video.skipping._MOTION", 256)
    (track,) = read_poses(film([*[None] * 40, *range(120)]), estimator=playback)
    assert (track.start_frame, len(track)) == (40, 120)


@pytest.mark.parametrize("name", ["walk.mp4", "walk.mkv", "walk.avi"])
def test_a_truncated_file_gives_what_it_has_and_says_so(film, playback, pixels_off, caplog, name):
    path = film(name=name, faststart=name.endswith("mp4"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 7 // 10])
    (track,) = read_poses(path, estimator=playback)
    assert 15 < len(track) < 110 and pixels_off(replace(track, keypoints=track.keypoints[:-3])) < 1e-3
    assert "cut short" in caplog.text


def sound(path):
    with wave.open(str(path), "wb") as out:
        out.setparams((1, 2, 8000, 0, "NONE", ""))
        out.writeframes(bytes(1600))


def playlist(path):
    path.rename(path.with_name("other.mp4"))
    path.write_text("ffconcat version 1.0\nfile other.mp4\n")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:3000]), "cut short"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"avc1", b"zzzz")), "no decoder for its codec"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.unlink(), "No such file"),
        (sound, "not a video"),
        (playlist, "not a video"),
    ],
)
def test_a_bad_file_names_its_cause(film, playback, spoil, cause):
    spoil(path := film())
    with pytest.raises(GaitError, match=f"walk.mp4: .*{cause}"):
        read_poses(path, estimator=playback)


def test_no_person_is_an_error(film, playback):
    with pytest.raises(InputError, match=r"playback found no person in 2\.0 s"):
        read_poses(film([None] * 60), estimator=playback)


@pytest.mark.parametrize(("estimator", "cause"), [("yolo", "must be rtmpose"), (len, "has a `name`")])
def test_a_wrong_estimator_is_an_error(film, estimator, cause):
    with pytest.raises(InputError, match=cause):
        read_poses(film(range(2)), estimator=estimator)


@pytest.mark.parametrize("module", ["sources", "estimators"])
def test_without_an_extra_the_error_names_it(film, monkeypatch, module):
    monkeypatch.setattr(f"gait_sdk.video.{module}.find_spec", lambda name: None)
    with pytest.raises(GaitError, match=r"\.\[video\].*\.\[mediapipe\]"):
        read_poses(film(range(2)))


def test_progress_counts_seconds_to_the_end(film, playback):
    told = []
    read_poses(film(), estimator=playback, progress=lambda *counts: told.append(counts))
    assert sorted(set(told)) == [(done, 4) for done in range(5)] and told[-1] == (4, 4)


def test_extracted_poses_stand_for_their_video(gait, installed, film, sdk, tmp_path):
    film()
    assert gait("extract", "walk.mp4").exit_code == 0
    (direct,), (saved,) = read_poses("walk.mp4"), read_poses("walk.npz")
    np.testing.assert_array_equal(sdk.embed(direct), sdk.embed(saved))
    assert "exists already" in gait("extract", "walk.mp4").stderr
    assert "must end in .npz" in gait("extract", "walk.mp4", "--out", "walk.mp4").stderr
    film(name="other.mp4")
    assert [path.name for path in find_recordings([tmp_path])[0]] == ["other.mp4", "walk.npz"]
