import gzip
import os
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gait_sdk import GaitError, read_poses

SUFFIXES = [".json", ".csv", ".txt", ".npy", ".npz"]


def refusal(path):
    with pytest.raises(GaitError, match=f"^{re.escape(str(path))}: ") as caught:
        read_poses(path, fps=30, image_size=(1920, 1080))
    assert len(str(caught.value)) < len(str(path)) + 800
    return str(caught.value).removeprefix(str(path))


def a_file_of(path):
    return path if path.is_file() else sorted(file for file in path.rglob("*") if file.is_file())[1]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_binary_and_oversized_files(tmp_path, suffix):
    path = tmp_path / f"walk{suffix}"
    assert "No such file" in refusal(path)
    path.touch()
    assert "empty" in refusal(path)
    for binary in (np.random.default_rng(0).bytes(5000), bytes(5000)):
        path.write_bytes(binary)
        assert re.search("binary|not a NumPy file", refusal(path))
    os.truncate(path, 9 << 30)  # sparse, so it takes no disk
    assert "too large" in refusal(path)


def test_truncated_files(save, any_format, poses):
    path = save(any_format, poses[:4])
    file = a_file_of(path)
    file.write_bytes(file.read_bytes()[:-35])
    assert re.search("cut off", refusal(path))
    assert path == file or file.name in refusal(path)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"a":' * 50_000 + "1" + "}" * 50_000, "nested too deeply"),
        ("a.json", "[" * 200 + "1" + "]" * 200, "no poses"),
        ("a.json", '["' + "a" * 20_000_000 + '"]', "larger than 8 MiB"),
        ("a.json", "[]", "no poses"),
        ("a.json", "42", "no poses"),
        ("a.json", '{"name": "x"}', "found name"),
        ("a.json", '[{"image_id": 1, "bbox": []}]', "found image_id, bbox"),
        ("a.json", '[{"image_id": 1, "keypoints": [1, 2, 3]}]', "keypoints [3]"),
        ("a.json", '[\n{"image_id": 1, oops}]', "line 2"),
        ("a.csv", "name,age\nAna,3\n", "no header with joint columns"),
        ("a.csv", "1," * 1_000_000, "line is longer"),
        ("a.txt", "0 .5 .5 .1 .1 .3 .3 1 .4 .4 1\n", "starts '0 .5 .5"),
        ("a.jpg", "x", "a single picture"),
        ("a.pkl", "x", "never loaded"),
        ("a.xlsx", "x", ".csv"),
    ],
    ids=lambda value: value[:20],
)
def test_the_cause_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert cause in refusal(tmp_path / name)


def test_too_many_poses(save, poses, monkeypatch):
    monkeypatch.setattr("gait_sdk.readers.collector.MAX_POSES", 5)
    assert "more than 5 poses" in refusal(save("alphapose", poses[:6]))


def test_folders_that_are_not_one_recording(tmp_path, save, poses):
    assert "no pose files" in refusal(tmp_path)
    save("alphapose", poses[:3])
    assert len(read_poses(tmp_path, fps=30)[0]) == 3
    save("coco", poses[:3])
    assert "2 separate recordings" in refusal(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_does_not_block(tmp_path):
    os.mkfifo(tmp_path / "a.json")
    assert "not a regular file" in refusal(tmp_path / "a.json")


def test_damage_gives_tracks_or_a_gait_error(save, any_format, poses):
    path = save(any_format, poses[:3])
    file = a_file_of(path)
    whole = file.read_bytes()
    junk = st.sampled_from([b"", b"null", b"1e999", b"-", b"[", b"{}", b'"', b",", b"\n", b"9" * 30, b"\xff", b"x"])

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(st.integers(0, len(whole)), st.integers(0, 12), junk)
    def check(start, length, inserted):
        file.write_bytes(whole[:start] + inserted + whole[start + length :])
        try:
            tracks = read_poses(path, fps=30, image_size=(1920, 1080))
        except GaitError as error:
            assert str(error).startswith(str(path))
        else:
            assert tracks and all(np.isfinite(track.keypoints).all() for track in tracks)

    check()


def test_a_refusal_shows_what_was_found_and_what_would_do(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"frame": 1, "angles": [1, 2, 3]}\n' * 2)
    assert re.search(r"found frame, angles \[3\].*smallest table.*left_shoulder_x", refusal(tmp_path / "a.jsonl"))


def test_damaged_gzip(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"frame,nose_x,nose_y\n" * 99)[:-9])
    assert "gzip file is damaged" in refusal(tmp_path / "a.csv.gz")
