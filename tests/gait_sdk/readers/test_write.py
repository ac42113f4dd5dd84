import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError, PoseSequence, read_poses, write_poses


@st.composite
def tracks(draw):
    keypoints = np.random.default_rng(draw(st.integers(0, 99))).uniform(-50, 2000, (draw(st.integers(1, 5)), 17, 3))
    track_id = draw(st.none() | st.integers(0, 10**9) | st.text(max_size=5))
    start, estimator = draw(st.integers(0, 10**9)), draw(st.sampled_from([None, "rtmpose"]))
    return PoseSequence(keypoints, draw(st.floats(1, 240)), track_id, start, estimator=estimator)


def fields(track):
    return track.keypoints.tobytes(), track.fps, track.track_id, track.start_frame, track.estimator


@pytest.mark.parametrize("name", ["a.json", "a.NPZ"])
@given(written=st.lists(tracks(), min_size=1, max_size=3))
def test_tracks_come_back_exactly_and_keep_their_own_rate(name, written):
    with tempfile.TemporaryDirectory() as folder:
        write_poses(Path(folder, name), written)
        read = read_poses(Path(folder, name), fps=7)
    assert list(map(fields, read)) == list(map(fields, sorted(written, key=lambda track: -track.seconds)))


@pytest.mark.parametrize("name", ["a.json", "a.npz"])
def test_files_are_private_and_versioned(tmp_path, poses, name, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("gait_sdk.poses.writing.FORMAT_VERSION", 2)
        write_poses(tmp_path / name, PoseSequence(poses, 30))
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o600
    with pytest.raises(GaitError, match="version 2 is newer"):
        read_poses(tmp_path / name)


def test_the_json_is_plain_json(tmp_path, poses):
    write_poses(tmp_path / "a.json", [PoseSequence(poses, 25, np.int64(3))])
    (track,) = json.loads((tmp_path / "a.json").read_text())["tracks"]
    assert (track["fps"], track["track_id"], np.shape(track["keypoints"])) == (25, 3, (60, 17, 3))


def test_a_refused_write_leaves_the_old_file(tmp_path, poses):
    (path := tmp_path / "a.json").write_text("old")
    for wrong, cause in (([], "no tracks"), (poses, "PoseSequence")):
        with pytest.raises(GaitError, match=cause):
            write_poses(path, wrong)
    assert path.read_text() == "old"
    with pytest.raises(GaitError, match=r"\.json or \.npz"):
        write_poses(tmp_path / "a.csv", PoseSequence(poses, 30))


def test_files_of_the_first_release_open(tmp_path, poses):
    fields = {"format": "gait-poses", "version": 1}
    track = {"track_id": "a", "fps": 25.0, "start_frame": 7, "keypoints": poses.tolist()}
    (tmp_path / "a.json").write_text(json.dumps(fields | {"tracks": [track]}))
    np.savez(tmp_path / "a.npz", **fields, keypoints=poses, length=[60], fps=[25.0], start_frame=[7], track_id=['"a"'])
    for name in ("a.json", "a.npz"):
        (read,) = read_poses(tmp_path / name)
        assert (read.track_id, read.fps, read.start_frame, read.estimator) == ("a", 25, 7, None)
        np.testing.assert_array_equal(read.keypoints, poses)
