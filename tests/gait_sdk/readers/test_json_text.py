import io
import json
import tracemalloc

import numpy as np
import pytest

from gait_sdk import GaitError, PoseSequence, read_poses, write_poses
from gait_sdk.readers.json_text import read_document


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr("gait_sdk.readers.json_text.CHUNK", 2000)


def test_the_pieces_hold_every_record_once():
    records = [{"n": n, "note": 'a "[{" in text', "score": float("inf"), "list": [[n], {}]} for n in range(500)]
    text = json.dumps({"before": 1, "frames": records, "after": 2})
    pieces = list(read_document(io.BytesIO(text.encode())))
    assert len(pieces) > 5 and [record for piece in pieces for record in piece["frames"]] == records
    assert all(piece["before"] == 1 for piece in pieces) and pieces[-1]["after"] == 2


def test_a_cut_at_any_place_says_so():
    text = json.dumps({"a": [{"b": [1.5e-7, None, "x]"], "c": -12}, True]}).encode()
    for end in range(1, len(text)):
        with pytest.raises(GaitError, match="cut off"):
            list(read_document(io.BytesIO(text[:end])))


def test_a_fault_far_into_the_file_is_placed():
    lines = json.dumps([{"frame": n} for n in range(2000)], indent=1).splitlines()
    lines[4001] = "oops"
    with pytest.raises(GaitError, match="line 4002"):
        list(read_document(io.BytesIO("\n".join(lines).encode())))


def test_long_lists_side_by_side_stay_together(tmp_path, poses):
    poses[7, 4] = np.nan
    lists = {"keypoints": poses[..., :2].tolist(), "scores": poses[..., 2].tolist(), "frames": list(range(5, 65))}
    (tmp_path / "a.json").write_text(json.dumps(lists))
    (track,) = read_poses(tmp_path / "a.json", fps=30)
    np.testing.assert_array_equal(track.keypoints, np.nan_to_num(poses))
    assert track.start_frame == 5


@pytest.mark.parametrize("wrap", [lambda walk: walk, lambda walk: {"frames": [{"keypoints": pose} for pose in walk]}])
def test_long_walks_in_a_list_each_start_at_frame_0(tmp_path, poses, wrap):
    walks = [poses, poses[:5] + np.float32([500, 0, 0]), poses[:40] + np.float32([900, 0, 0])]
    (tmp_path / "a.json").write_text(json.dumps([wrap(walk.tolist()) for walk in walks]))
    assert [(t.start_frame, len(t)) for t in read_poses(tmp_path / "a.json", 30)] == [(0, 60), (0, 40), (0, 5)]


def test_saved_tracks_longer_and_shorter_than_a_piece(tmp_path, poses):
    tracks = [PoseSequence(poses[:length], 30, n) for n, length in enumerate([60, 50, *[1] * 30])]
    write_poses(tmp_path / "a.json", tracks)
    assert [(len(t), t.track_id) for t in read_poses(tmp_path / "a.json")] == [(len(t), t.track_id) for t in tracks]


@pytest.mark.parametrize("item", ["[]", "[0]", '{"a":[1,2]}', '"text"', "0.5"])
def test_memory_does_not_follow_a_file_without_poses(tmp_path, item, monkeypatch):
    for name, size in {"CHUNK": 8000, "MAX_RECORD": 50_000, "MAX_HELD": 400_000}.items():
        monkeypatch.setattr(f"gait_sdk.readers.json_text.{name}", size)
    (tmp_path / "a.json").write_text(f'{{"data":[{",".join([item] * (400_000 // max(len(item), 6)))}]}}')
    tracemalloc.start()
    try:
        with pytest.raises(GaitError):
            read_poses(tmp_path / "a.json", fps=30)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
