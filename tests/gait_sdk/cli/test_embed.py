import json

import numpy as np
import pytest
from click.testing import CliRunner

from gait_sdk import PoseSequence, write_poses
from gait_sdk.cli import main


def embed(*arguments):
    return CliRunner().invoke(main, ["embed", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path, walk):
    (folder := tmp_path / "in").mkdir()
    write_poses(folder / "walk2.json", [PoseSequence(walk(0), 30, 5), PoseSequence(walk(0)[:2], 30, 6)])
    np.save(folder / "walk10.npy", walk(1))
    return folder


def test_json_lines_for_a_folder(folder, sdk, walk):
    result = embed(folder, "--fps", 30)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 0 and "2 tracks from 2 files; 1 more" in result.stderr
    assert [(record["track_id"], record["usable"]) for record in records] == [(5, True), (None, True)]
    np.testing.assert_allclose([record["embedding"] for record in records], sdk.embed([walk(0), walk(1)]), atol=1e-4)


def test_goes_on_past_bad_files_and_lists_them(folder, tmp_path, sdk, walk):
    (folder / "broken.json").write_text("[{")
    np.save(folder / "short.npy", walk()[:2])
    result = embed(tmp_path / "typo.csv", folder, "--fps", 30, "--out", tmp_path / "out.npz")
    assert result.exit_code == 2
    for words in ("3 of 5 failed", "typo.csv: No such file", "broken.json: the JSON is cut off", "short.npy: "):
        assert words in result.stderr
    with np.load(tmp_path / "out.npz", allow_pickle=False) as saved:
        assert saved["source"].tolist() == [str(folder / "walk2.json"), str(folder / "walk10.npy")]
        assert saved["embedding"].shape == (2, 256) and saved["fingerprint"] == sdk.fingerprint
    assert (tmp_path / "out.npz").stat().st_mode & 0o777 == 0o600


def test_a_run_with_no_result_keeps_the_earlier_output(folder, tmp_path):
    out = tmp_path / "out.jsonl"
    assert embed(folder / "walk2.json", "-o", out).exit_code == 0
    result = embed(folder / "walk10.npy", "-o", out)
    assert result.exit_code == 2 and "--fps" in result.stderr
    assert json.loads(out.read_text())["track_id"] == 5


def test_output_never_replaces_poses(folder, walk):
    write_poses(path := folder / "walk.npz", PoseSequence(walk(), 30))
    before = path.read_bytes()
    # The second is what `gait embed -o *.npz` expands to.
    for arguments in ([folder, "-o", path], ["-o", path, folder / "walk2.json"]):
        assert "cannot write" in embed(*arguments).stderr
    assert path.read_bytes() == before
