"""The sample's own logic. OpenCV and MediaPipe are stand-ins that play a simulated walk."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from gait_sdk import Gallery
from gait_sdk.poses.skeletons import SKELETONS

SAMPLE = Path(__file__).parents[2] / "samples" / "name_people_in_video.py"


@pytest.fixture
def run(monkeypatch, tmp_path):
    def run(poses, *arguments):
        landmarks = np.zeros((len(poses), 33, 3))
        landmarks[:, SKELETONS[33]] = poses / [1280, 720, 1]
        cv2, mediapipe = MagicMock(), MagicMock()
        cv2.VideoCapture().read.side_effect = [(True, np.zeros((720, 1280, 3), np.uint8))] * len(poses) + [
            (False, None)
        ]
        cv2.VideoCapture().get.side_effect = {cv2.CAP_PROP_FPS: 30.0, cv2.CAP_PROP_POS_MSEC: 0.0}.get
        mediapipe.solutions.pose.Pose().__enter__().process.side_effect = [
            SimpleNamespace(pose_landmarks=[[SimpleNamespace(x=x, y=y, visibility=c) for x, y, c in pose]])
            for pose in landmarks
        ]
        monkeypatch.setitem(sys.modules, "cv2", cv2)
        monkeypatch.setitem(sys.modules, "mediapipe", mediapipe)
        monkeypatch.setattr(sys, "argv", ["sample", str(tmp_path / "people.db"), "walk.mp4", *map(str, arguments)])
        runpy.run_path(str(SAMPLE), run_name="__main__")
        return cv2

    return run


def test_enrol_then_draw_the_answer(run, walk, sdk, tmp_path, capsys):
    run(walk(), "--enroll", "Ana")
    with Gallery(tmp_path / "people.db", sdk) as gallery:
        assert list(gallery.names()) == ["Ana"]
    cv2 = run(walk(), "--out", tmp_path / "named.mp4")
    labels = [call.args[1] for call in cv2.putText.call_args_list]
    assert labels[0] == "0: ..." and labels[-1] in ("0: Ana", "0: unknown")
    assert cv2.VideoWriter().write.call_count == 120
    assert "track 0, 4.0 s" in capsys.readouterr().out


def test_of_two_walkers_the_user_chooses_whom_to_enrol(run, walk, capsys):
    two = np.concatenate([walk(0, seconds=2), walk(1, seconds=3)])
    with pytest.raises(SystemExit, match="tracks 0, 1 all walk"):
        run(two, "--enroll", "Ana")
    run(two, "--enroll", "Ana", "--track", 0)
    assert "from 2.0 s" in capsys.readouterr().out


def test_someone_standing_is_not_enrolled(run, walk):
    with pytest.raises(SystemExit, match="not walking"):
        run(walk()[[0] * 90], "--enroll", "Ana")
