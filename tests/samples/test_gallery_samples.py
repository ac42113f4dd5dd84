import os
import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from benchmarks.footage import Playback, write_video
from gait_sdk import write_poses
from gait_sdk.model.demo_walks import load_demo_walks

SAMPLES = Path(__file__).parents[2] / "samples"


def run(name, capsys):
    runpy.run_path(str(SAMPLES / name), run_name="__main__")
    return dict(line.partition(": ")[::2] for line in capsys.readouterr().out.splitlines())


def test_identify_walkers_names_some_and_none_wrongly(capsys):
    said = run("identify_walkers.py", capsys)
    names = said["Enrolled at the door"].split(", ")
    answers = {name: said[f"{name} in the hall"].split(" (")[0] for name in names}
    assert len(names) == 6 and set(answers.values()) != {"unknown"}
    assert all(answer in (name, "unknown") for name, answer in answers.items())


def test_verify_and_erase(capsys):
    said = run("verify_and_erase.py", capsys)
    assert said["Ana's badge, Ana walking"] == "accepted"
    assert said["Ana's badge, Ben walking"].startswith("refused")
    assert said["Ana's badge, Ana standing"].startswith("refused (not walking")
    assert said["Her name is still in the file"] == "False"


def test_ray_starts_with_nothing_to_report_or_ask(tmp_path):
    ray = mock.Mock()
    with mock.patch.dict(sys.modules, ray=ray, pyarrow=mock.Mock()), mock.patch.dict(os.environ, clear=True):
        runpy.run_path(str(SAMPLES / "embed_archive_on_ray.py"))["start_ray"](tmp_path)
        assert os.environ["RAY_USAGE_STATS_ENABLED"] == os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
        assert Path("~/ray_bootstrap_config.yaml").expanduser().read_text() == "provider: {type: local}"
    ray.init.assert_called_once_with(address="local", include_dashboard=False)


def test_a_ray_worker_takes_a_video(sdk, tmp_path):
    poses = load_demo_walks()[0].poses
    playback = Playback(poses.keypoints)
    video = write_video(tmp_path / "hall.mp4", map(playback.picture, [*[None] * 30, *range(len(poses))]))
    with mock.patch.dict(sys.modules, ray=mock.Mock(), pyarrow=mock.Mock()), mock.patch.dict(os.environ):
        worker = runpy.run_path(str(SAMPLES / "embed_archive_on_ray.py"))["Embedder"](sdk, None, playback)
    (row,) = worker.rows(str(video))
    assert (row["start_seconds"], row["estimator"]) == (1, "playback")
    np.testing.assert_allclose(row["embedding"], sdk.embed(poses), atol=1e-5)


@pytest.mark.skipif(not find_spec("ray"), reason="needs ray[data]")
def test_ray_gives_the_same_embeddings_and_lists_a_bad_file(sdk, tmp_path):
    import pyarrow.parquet

    archive, walks = tmp_path / "archive", [walk.poses for walk in load_demo_walks()[:3]]
    archive.mkdir()
    for number, walk in enumerate(walks):
        write_poses(archive / f"{number}.npz", [walk])
    (archive / "broken.json").write_text("{")
    environment = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
    command = [sys.executable, SAMPLES / "embed_archive_on_ray.py", archive, tmp_path / "out", "--workers", "1"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 2 and "Embedded 3 tracks from 4 files; 1 failed" in done.stdout, done.stderr
    *rows, broken = pyarrow.parquet.read_table(tmp_path / "out").sort_by("file").to_pylist()
    np.testing.assert_allclose([row["embedding"] for row in rows], sdk.embed(walks), atol=1e-4)
    assert broken["embedding"] is None and "broken.json" in broken["error"]
