"""The real MediaPipe, on a rendered walker. It needs NumPy 1, so `.ci/run` gives it an environment of its own."""

import json
from importlib.util import find_spec

import numpy as np
import pytest

from benchmarks.footage import crossing, render, write_video
from gait_sdk import GaitError, read_poses
from gait_sdk.video.estimators.mediapipe import MediaPipe

real = pytest.mark.skipif(not find_spec("mediapipe"), reason="needs the mediapipe extra")


def test_a_release_that_reports_its_use_is_never_imported(monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "0.10.30")
    with pytest.raises(GaitError, match=r"usage figures.*\[mediapipe\]"):
        MediaPipe()


@real
def test_a_phone_video_gives_the_walk_that_was_filmed(tmp_path, walks, capfd):
    filmed = crossing(walks[0])
    path = write_video(tmp_path / "phone.mp4", map(render, [*[None] * 45, *filmed]), rotation=-90)
    track = read_poses(path, estimator="mediapipe")[0]
    assert track.estimator == "mediapipe" and track.start_frame >= 45 and len(track) > 90
    off = track.keypoints - filmed[track.start_frame - 45 :][: len(track)]
    assert np.median(np.linalg.norm(off[..., :2], axis=-1)) < 15  # pixels, on a figure of 200
    assert capfd.readouterr() == ("", "")


@real
def test_from_a_video_to_a_name(gait, tmp_path, walks, sdk):
    for name, poses in zip(["Ana", "Ben"], walks, strict=False):
        write_video(tmp_path / f"{name}.mp4", map(render, crossing(poses)))
        assert gait("enroll", "people.db", name, f"{name}.mp4", "--estimator", "mediapipe").exit_code == 0
    assert gait("extract", "Ana.mp4", "--estimator", "mediapipe").exit_code == 0
    direct, saved = read_poses("Ana.mp4", estimator="mediapipe")[0], read_poses("Ana.npz")[0]
    np.testing.assert_array_equal(sdk.embed(direct), sdk.embed(saved))
    answer = json.loads(gait("identify", "people.db", "Ana.npz", "--json").stdout)["tracks"][0]
    assert answer["candidates"][0]["name"] == "Ana"


@real
def test_an_application_can_still_plot_with_mediapipe():
    MediaPipe().close()
    import matplotlib.pyplot
    from mediapipe.python.solutions import drawing_utils

    assert drawing_utils.plt.figure is matplotlib.pyplot.figure
