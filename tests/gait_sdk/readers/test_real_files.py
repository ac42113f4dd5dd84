"""Output of pose estimators as their users saved it. The files are not in the repository."""

import numpy as np
import pytest

from gait_sdk import GaitError, read_poses
from gait_sdk.matching.quality import assess
from gait_sdk.poses.skeletons import HIPS


@pytest.fixture
def read(shared):
    return lambda name, fps=30, **options: read_poses(shared / "data/formats" / name, fps, **options)


def seen(track):
    return int(track.keypoints.any(axis=(1, 2)).sum())


def test_openpose_folder(read):
    (track,) = read("openpose_body25")
    assert seen(track) == 128 and assess(track).usable


def test_alphapose_keyed_by_image(read):
    (track,) = read("alphapose_cmu18.json", 15)
    x = track.keypoints[track.keypoints.any(axis=(1, 2)), HIPS, 0].mean(axis=1)
    assert track.start_frame == 10 and (np.diff(x[::4]) < 0).all()


def test_the_walker_never_jumps_to_the_bystander(read):
    (walker,) = [track for track in read("alphapose_with_bystander.json", 15) if assess(track).usable]
    assert seen(walker) >= 55 and walker.keypoints[..., 0].max() < 1000


def test_someone_standing_is_not_walking(read):
    tracks = read("alphapose_standing.json", 15)
    assert not any(assess(track).usable for track in tracks)
    assert assess(tracks[0]).reason.startswith("not walking")


def test_mediapipe_table_of_two_videos(read):
    with pytest.raises(GaitError, match="picture's size"):
        read("mediapipe_two_videos.csv")
    assert [len(track) for track in read("mediapipe_two_videos.csv", image_size=(1080, 1920))] == [109, 80]


def test_gaitgraph_table(read):
    (track,) = read("gaitgraph_z_columns.csv", 25)
    assert (seen(track), len(track)) == (24, 33)
    assert 0 < track.keypoints[0, :, 2].min() < track.keypoints[0, :, 2].max() < 1
    assert not assess(track).usable  # its rows jump between two people


@pytest.mark.parametrize(
    ("name", "people"), [("ultralytics_one_frame.txt", 12), ("mmpose_wholebody_one_frame.json", 6)]
)
def test_one_frame_is_too_short(read, name, people):
    tracks = read(name, image_size=(640, 480))
    assert [track.keypoints.shape for track in tracks] == [(1, 17, 3)] * people
    assert all(assess(track).reason.startswith("too short") for track in tracks)


@pytest.mark.parametrize(
    ("name", "found"), [("mmpose_five_points.json", "5 unnamed"), ("deeplabcut_mouse.csv", "Tail tip")]
)
def test_other_skeletons_are_refused(read, name, found):
    with pytest.raises(GaitError, match=f"{found}.*Needed:.*left_knee"):
        read(name)


CASES = """mediapipe-objects.json posenet-parts.json frame-keys.json pandas-columns.json stgcn-skeleton.json
pandas-numbered.csv list-cell.csv id-index.csv yolov7-rows.json sports2d-px.trc sports2d-m.trc movenet-yx.npy
movenet-stacked.npy h36m-order.npz every-third-frame.csv iso-times.csv stalled-clock.csv clock-named-frames.json
stored-rate.json appended-labels.txt"""


@pytest.mark.parametrize("name", CASES.split())
def test_one_walk_in_the_shapes_that_users_have_published(shared, name):
    skeleton = name.split("-")[0] if name.startswith(("movenet", "h36m")) else None
    (track,) = read_poses(shared / "data/cases" / name, 30, (1280, 720), skeleton)
    assert track.seconds == pytest.approx(4, abs=0.07) and assess(track).usable
    walk = np.load(shared / "data/cases/walk.npy")[:: round(30 / track.fps)][: len(track)]
    found, given = (k[:, 5:, :2] - k[:, 5:, :2].mean(axis=(0, 1)) for k in (track.keypoints, walk))
    assert np.abs(found / found.std() - given / given.std()).mean() < 0.01
