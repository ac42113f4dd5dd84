import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.footage import Playback, write_video
from gait_sdk.cli import main
from gait_sdk.model.demo_walks import load_demo_walks


@pytest.fixture(scope="session")
def walks():
    """Each simulated person's first walk at 54°: [120,17,3] at 30 fps."""
    return [walk.poses.keypoints for walk in load_demo_walks() if walk.view == 54 and walk.in_gallery]


@pytest.fixture
def playback(walks):
    return Playback(walks[0])


@pytest.fixture
def film(tmp_path, playback):
    """Writes a video whose frames are these frames of the walk, with None for an empty one."""

    def write(numbers=range(120), name="walk.mp4", **options):
        return write_video(tmp_path / name, map(playback.picture, numbers), **options)

    return write


@pytest.fixture
def gait(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def installed(monkeypatch, playback):
    """Makes the playback the default estimator."""
    monkeypatch.setattr("gait_sdk.video.estimators.find_spec", lambda name: True)
    monkeypatch.setattr("gait_sdk.video.estimators.rtmpose.load_rtmpose", lambda weights: playback)


@pytest.fixture
def pixels_off(walks):
    """The furthest that a track's joints lie from the walk's, at the same time."""

    def measure(track):
        times = (track.start_frame + np.arange(len(track))) / track.fps * 30
        columns = walks[0][..., :2].reshape(120, -1).T
        expected = np.stack([np.interp(times, np.arange(120), column) for column in columns], 1)
        return np.abs(track.keypoints[..., :2].reshape(len(track), -1) - expected).max()

    return measure
