"""Joints without names, and coordinates that are not a picture's."""

import json

import numpy as np
import pytest

from gait_sdk import GaitError, read_poses, write_poses
from gait_sdk.poses.skeletons import COCO_JOINTS

SIZE = (1920, 1080)
# Hips, right leg, left leg, spine, thorax, neck, head, left arm, right arm.
H36M = [11, 12, 14, 16, 11, 13, 15, 5, 5, 0, 0, 5, 7, 9, 6, 8, 10]


@pytest.fixture
def npy(tmp_path):
    def save(array):
        np.save(tmp_path / "a.npy", array)
        return tmp_path / "a.npy"

    return save


@pytest.mark.parametrize("view", [0, 45, 90, 180])
@pytest.mark.parametrize("skeleton", ["h36m", "movenet"])
def test_the_skeleton_that_makes_a_body_is_named(npy, walk, view, skeleton):
    poses = walk(view=view, seconds=2.0)
    path = npy(poses[None, :, H36M] if skeleton == "h36m" else (poses / (*SIZE, 1))[:, None, None, :, [1, 0, 2]])
    with pytest.raises(GaitError, match=f"--skeleton {skeleton}"):
        read_poses(path, 30, SIZE)
    np.testing.assert_allclose(read_poses(path, 30, SIZE, skeleton)[0].keypoints[:, 5:], poses[:, 5:], atol=0.01)
    with pytest.raises(GaitError, match="--skeleton coco"):
        read_poses(npy(poses), 30, skeleton=skeleton)


def test_a_faint_far_arm_does_not_hide_a_wrong_order(npy, poses):
    poses[:, [8, 10], 2] = 0.1
    with pytest.raises(GaitError, match="--skeleton h36m"):
        read_poses(npy(poses[:, H36M]), 30)


def test_saved_poses_are_not_reordered_a_second_time(npy, poses, tmp_path):
    (track,) = read_poses(npy(poses[:, H36M]), 30, skeleton="h36m")
    write_poses(tmp_path / "saved.npz", track)
    np.testing.assert_array_equal(read_poses(tmp_path / "saved.npz", skeleton="h36m")[0].keypoints, track.keypoints)


def test_named_joints_need_no_skeleton(table, poses):
    np.testing.assert_array_equal(read_poses(table(poses), 30, skeleton="h36m")[0].keypoints, poses)


def test_an_unknown_order_is_refused(npy, poses):
    with pytest.raises(GaitError, match="no body with any value of skeleton"):
        read_poses(npy(poses[:, np.random.default_rng(1).permutation(17)]), 30)


def test_hidden_legs_are_no_wrong_order(npy, poses):
    poses[:, 13:] = poses[:, :4] * np.float32([1, 1, 0.05])
    assert len(read_poses(npy(poses), 30)[0]) == 60


@pytest.mark.parametrize("scale", [(400, 400), (1920, 1080)])
def test_a_body_around_zero_is_never_stretched(npy, poses, sdk, scale):
    poses[..., :2] = (poses[..., :2] - poses[:, 11:13, :2].mean(axis=1, keepdims=True)) / scale
    for size in (None, SIZE):
        with pytest.raises(GaitError, match="around zero"):
            read_poses(npy(poses), 30, size)
        with pytest.raises(GaitError, match="around zero"):
            sdk.embed(poses, 30, size)


@pytest.mark.parametrize("before", [[], ["frame"], ["frame", 1, 600, 370, 60, 170, 0.9], [600, 370, 60, 170]])
@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.txt"])
def test_rows_of_bare_numbers(tmp_path, poses, before, name):
    kept = np.delete(np.arange(60), [20, 21]) if "frame" in before else np.arange(60)
    rows = [[int(n) if cell == "frame" else cell for cell in before] + poses[n].ravel().tolist() for n in kept]
    lines = "".join((", " if name == "a.csv" else " ").join(map(str, row)) + "\n" for row in rows)
    (tmp_path / name).write_text(json.dumps(rows) if name == "a.json" else lines)
    np.testing.assert_array_equal(read_poses(tmp_path / name, 30)[0].keypoints[kept], poses[kept])


def test_labels_of_all_frames_in_one_file(tmp_path, poses):
    def save(people):
        rows = (np.r_[0, 0.5, 0.5, 0.1, 0.3, (pose / (*SIZE, 1)).ravel()] for pose in people)
        np.savetxt(tmp_path / "a.txt", list(rows), "%g")
        return tmp_path / "a.txt"

    np.testing.assert_allclose([t.keypoints for t in read_poses(save(poses), 30, SIZE)], [poses], atol=0.01)
    with pytest.raises(GaitError, match="2 people in turn"):
        read_poses(save(np.stack([poses, poses + np.float32([500, 0, 0])], 1).reshape(-1, 17, 3)), 30, SIZE)


@pytest.mark.parametrize("to_file", [lambda xy: xy, lambda xy: (xy - (900, 900)) / (300, -300)], ids=["px", "m"])
def test_trc(tmp_path, poses, to_file):
    markers = [joint[0].upper() + joint.split("_")[1].title() for joint in COCO_JOINTS[5:]]
    rows = [
        ["PathFileType", 4, "(X/Y/Z)", "a.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [25, 25, 60, 12, "m"],
        ["Frame#", "Time", *(cell for marker in markers for cell in (marker, "", ""))],
        ["", "", *(f"{axis}{n + 1}" for n in range(12) for axis in "XYZ")],
        [],
        *([n + 1, n / 25, *np.c_[to_file(pose[5:, :2]), [0.1] * 12].ravel()] for n, pose in enumerate(poses)),
    ]
    (tmp_path / "a.trc").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    (track,) = read_poses(tmp_path / "a.trc", fps=30)
    found, given = (points - points.mean(axis=(0, 1)) for points in (track.keypoints[:, 5:, :2], poses[:, 5:, :2]))
    np.testing.assert_allclose(found / found.std(), given / given.std(), atol=1e-3)
    assert track.fps == 25 and (track.keypoints[:, 5:, 2] == 1).all()
