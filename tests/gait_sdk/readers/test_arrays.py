import io
import os
import zipfile

import numpy as np
import pytest

from gait_sdk import GaitError, read_poses


@pytest.fixture
def read(tmp_path):
    def read(array):
        np.save(tmp_path / "a.npy", array)
        return [track.keypoints for track in read_poses(tmp_path / "a.npy", fps=30)]

    return read


@pytest.mark.parametrize("shape", [(60, 17, 3), (60, 51), (1, 60, 17, 3), (60, 1, 17, 3)])
def test_shapes_of_one_walk(read, poses, shape):
    np.testing.assert_array_equal(read(poses.reshape(shape).astype(np.float64)), [poses])


def test_values_before_frames(read, poses):
    np.testing.assert_array_equal(read(poses.transpose(2, 0, 1)[None, ..., None]), [poses])


def test_movenets_rows_with_a_box(tmp_path, poses):
    np.save(tmp_path / "a.npy", np.hstack([poses[..., [1, 0, 2]].reshape(60, 51), np.full((60, 5), 0.5)]))
    np.testing.assert_array_equal(read_poses(tmp_path / "a.npy", 30, skeleton="movenet")[0].keypoints, poses)


@pytest.mark.parametrize("axis", [0, 1])
def test_walks_by_frames_and_frames_by_people(read, poses, axis):
    pair = [poses, poses + np.float32([500, 0, 0])]
    np.testing.assert_array_equal(read(np.stack(pair, axis)), pair)


def test_other_arrays_beside_the_keypoints_are_passed_over(tmp_path, poses):
    others = {"poses": np.ones((60, 72)), "frames": np.ones((60, 24, 32, 3)), "meta": np.array([{}])}
    np.savez(tmp_path / "a.npz", **others, keypoints=poses)
    np.testing.assert_array_equal([track.keypoints for track in read_poses(tmp_path / "a.npz", 30)], [poses])


def test_depth_is_not_a_confidence(read, poses):
    poses[..., 2] -= 0.85
    assert (read(poses)[0][..., 2] == 1).all()


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("name", ["a.npy", "a.npz"])
def test_pickled_objects_never_run(tmp_path, name):
    (np.save if name == "a.npy" else np.savez)(tmp_path / name, np.array([Trap(tmp_path / "ran")]))
    with pytest.raises(GaitError, match="pickled"):
        read_poses(tmp_path / name, fps=30)
    assert not (tmp_path / "ran").exists()


def test_a_header_that_claims_terabytes(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (10**11, 17, 3)})
    (tmp_path / "a.npy").write_bytes(header.getvalue() + bytes(204))
    with pytest.raises(GaitError, match="damaged or cut off"):
        read_poses(tmp_path / "a.npy", fps=30)


def test_an_archive_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("gait_sdk.readers.arrays.MAX_ARRAY_BYTES", 100_000)
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("keypoints.npy", bytes(1_000_000))
    with pytest.raises(GaitError, match="too large"):
        read_poses(tmp_path / "a.npz", fps=30)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.ones((48, 64, 3)), "64 unnamed joints"),
        (np.ones(9), "shape"),
        (np.array([["a"]]), "numbers are needed"),
        (np.ones((0, 17, 3)), "empty"),
        (np.full((9, 17, 3), np.nan), "no poses"),
    ],
)
def test_arrays_that_are_no_poses(read, array, cause):
    with pytest.raises(GaitError, match=cause):
        read(array)


def test_one_walk_repeated_is_not_a_crowd_that_stands_still(read, poses):
    np.testing.assert_array_equal(read(np.stack([poses] * 3)), [poses] * 3)


@pytest.mark.parametrize("dtype", [np.uint16, np.float64])
def test_frame_numbers_place_the_poses(tmp_path, poses, dtype):
    np.savez(tmp_path / "a.npz", keypoints=poses[::2], frames=np.arange(10, 70, 2, dtype=dtype))
    (track,) = read_poses(tmp_path / "a.npz", fps=30)
    assert (track.start_frame, len(track)) == (10, 59)


@pytest.mark.parametrize("frames", [np.arange(59), np.arange(60) / 30, np.full(60, np.nan)])
def test_frame_numbers_that_cannot_are_not_ignored(tmp_path, poses, frames):
    np.savez(tmp_path / "a.npz", keypoints=poses, frames=frames)
    with pytest.raises(GaitError, match="whole frame number"):
        read_poses(tmp_path / "a.npz", fps=30)
