"""Time is read right, or the message names the cause."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest

from gait_sdk import GaitError, read_poses
from gait_sdk.matching.quality import assess

FRAMES = np.arange(60)
JITTER = np.random.default_rng(0).uniform(0, 0.03, 60)


def dates(seconds):
    return [
        (datetime(2026, 1, 2, 10) + timedelta(seconds=float(s))).isoformat(timespec="milliseconds") for s in seconds
    ]


@pytest.mark.parametrize("kept", [np.arange(0, 120, 2), np.arange(1, 120, 3), (np.arange(48) * 2.5).astype(int)])
def test_frames_skipped_on_purpose_are_drawn_in(table, walk, kept):
    (track,) = read_poses(table(walk()[kept], frame=kept), fps=30)
    assert (track.fps, track.start_frame) == (30, kept[0]) and assess(track).usable
    np.testing.assert_array_equal(track.keypoints[kept - kept[0]], walk()[kept])
    assert np.abs(track.keypoints - walk()[kept[0] : kept[-1] + 1]).mean() < 1


def test_frames_too_far_apart_are_named(table, walk):
    with pytest.raises(GaitError, match="10 frames apart"):
        read_poses(table(walk()[::10], frame=range(0, 120, 10)), fps=30)


@pytest.mark.parametrize(
    "clock",
    [
        {"timestamp_ms": np.rint(FRAMES * 1000 / 30) + 4000 * (FRAMES > 50)},
        {"timestamp_ms": np.rint(FRAMES * 1000 / 30) * (FRAMES < 58)},  # OpenCV's last frames
        {"time_s": (FRAMES / 30).round(2)},
        {"Time (s)": (FRAMES / 30).round(1)},
        {"timestamp": dates(FRAMES / 30)},
    ],
)
def test_stalls_and_rounding_leave_the_rate(table, poses, clock):
    (track,) = read_poses(table(poses, frame=FRAMES, **clock))
    assert track.fps == pytest.approx(30, rel=0.01) and len(track) == 60


@pytest.mark.parametrize(
    "clock", [{"timestamp": dates(FRAMES / 15)}, {"time": FRAMES / 15}, {"t": FRAMES * 1000 // 15}]
)
def test_times_at_half_rate_keep_the_speed(table, poses, clock):
    assert read_poses(table(poses, **clock), fps=30)[0].seconds == pytest.approx(4, rel=0.01)
    with pytest.raises(GaitError, match=r"time column gives 15(\.0\d*)? fps, not 30"):
        read_poses(table(poses, frame=FRAMES, **clock), fps=30)


@pytest.mark.parametrize(
    ("name", "step"),
    [("source_frame_index", 2), ("capture_time", 1 / 15), ("timestamp_utc", 1 / 15), ("elapsed_ms", 1000 / 15)],
)
def test_frames_and_times_under_longer_names(table, poses, name, step):
    assert read_poses(table(poses, **{name: step * np.arange(60)}), fps=30)[0].seconds == pytest.approx(4, abs=0.05)


def test_the_clock_of_processing_gives_no_rate(table, poses):
    path = table(poses, frame=FRAMES, timestamp=dates(FRAMES / 11 + JITTER), fps=11 + JITTER)
    assert read_poses(path, fps=30)[0].fps == 30
    with pytest.raises(GaitError, match="frame rate"):
        read_poses(path)


@pytest.mark.parametrize("name", ["id", "idx", ""])
def test_an_index_is_no_person(table, poses, name):
    np.testing.assert_array_equal([t.keypoints for t in read_poses(table(poses, **{name: FRAMES}), fps=30)], [poses])


@pytest.mark.parametrize("pattern", ["{:%Y-%m-%dT%H_%M_%S.%f}.png", "cam2_{:%Y%m%d_%H%M%S%f}.jpg", "epoch"])
def test_pictures_named_by_the_clock(table, poses, pattern):
    moments = [datetime(2026, 1, 2, 10) + timedelta(seconds=n / 25) for n in range(60)]
    names = [f"{m.timestamp() * 1000:.0f}.jpg" if pattern == "epoch" else pattern.format(m) for m in moments]
    (track,) = read_poses(table(poses, file=names))
    assert (track.fps, len(track)) == (25, 60)


@pytest.mark.parametrize(
    "name",
    [
        lambda m: f"{m:%Y%m%d_%H%M%S_%f}"[:-3] + ".jpg",
        lambda m: f"{m:%Y-%m-%d at %H.%M.%S.%f}"[:-4] + ".jpg",
        lambda m: f"{m:%d-%m-%Y_%H-%M-%S-%f}.jpg",
        lambda m: f"{m.timestamp():.3f}.jpg",
        lambda m: f"{m.timestamp() * 1000:.0f}",
        lambda m: f"frame_{m.timestamp() % 1000:.2f}s.jpg",
        lambda m: f"frame_{m.timestamp() % 1000 * 1000:.0f}ms.jpg",
    ],
)
def test_pictures_named_by_a_clock_that_jitters(table, walk, name):
    seconds = np.arange(120) / 29.7 + np.random.default_rng(0).normal(0, 0.002, 120)
    names = [name(datetime(2026, 1, 2, 10, 59, 58) + timedelta(seconds=each)) for each in seconds]
    (track,) = read_poses(table(walk(), image=names))
    assert track.seconds == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("pattern", ["20260102_1000{1:02}_{0:04}.jpg", "frame{0}_20260102_1000{1:02}.jpg"])
def test_pictures_with_a_count_beside_a_running_clock(table, poses, pattern):
    (track,) = read_poses(table(poses, image=[pattern.format(n, n // 30) for n in FRAMES]), fps=30)
    np.testing.assert_array_equal(track.keypoints, poses)


def test_two_videos_named_by_their_dates_stay_two(table, poses):
    names = [f"VID_20260102_10{minute}00_{n:04}.jpg" for minute in (10, 40) for n in FRAMES]
    assert [len(track) for track in read_poses(table([*poses, *poses], image=names), fps=30)] == [60, 60]


def test_a_clock_of_tenths_does_not_make_a_crowd(table, poses):
    (track,) = read_poses(table(poses, time=[f"{n / 30:.1f}" for n in FRAMES]), fps=30)
    np.testing.assert_array_equal(track.keypoints, poses)


@pytest.mark.parametrize("has_time", [False, True])
def test_a_row_for_each_joint_needs_no_frame_where_the_joints_come_in_turn(tmp_path, poses, has_time):
    rows = [f"{j},{x},{y},{c},{n / 30 + j / 1e5}" for n, pose in enumerate(poses) for j, (x, y, c) in enumerate(pose)]
    (tmp_path / "a.csv").write_text("\n".join([f"id,x,y,score,{'time' if has_time else 'other'}", *rows]))
    np.testing.assert_array_equal([track.keypoints for track in read_poses(tmp_path / "a.csv", 30)], [poses])


def test_a_video_named_by_its_date_still_counts_frames(table, poses):
    (track,) = read_poses(table(poses, file=[f"VID_20260102_100000_{n:04}.jpg" for n in FRAMES]), fps=30)
    assert (track.fps, len(track)) == (30, 60)


@pytest.mark.parametrize(
    "header",
    [
        {"frames_per_second": "30000/2000"},
        {"sample_rate": 15},
        {"video_info": {"frame_rate": 15, "resolution": [1920, 1080]}},
    ],
)
@pytest.mark.parametrize("given", [None, 30])
def test_a_stored_rate_wins_wherever_it_stands(tmp_path, poses, header, given, monkeypatch):
    monkeypatch.setattr("gait_sdk.readers.json_text.CHUNK", 4000)
    frames = {"frames": [{"frame": n, "keypoints": pose.tolist()} for n, pose in enumerate(poses)]}
    for document in (header | frames, frames | header):
        (tmp_path / "a.json").write_text(json.dumps(document))
        assert [track.seconds for track in read_poses(tmp_path / "a.json", given)] == [4]


def test_the_lines_that_watch_reads(tmp_path, poses):
    people = [[pose, pose + np.float32([500, 0, 0])][: 1 + (n >= 20)] for n, pose in enumerate(poses)]
    lines = [
        {"timestamp": 1.7e9 + n / 25, "keypoints": np.array(each).tolist(), "track_ids": [7, 9][: len(each)]}
        for n, each in enumerate(people)
    ]
    lines[30] |= {"keypoints": [], "track_ids": []}
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    tracks = read_poses(tmp_path / "a.jsonl")
    assert [(track.track_id, len(track), track.fps) for track in tracks] == [(7, 60, 25), (9, 40, 25)]
