"""The stand-ins have the attributes of each library's own result types; docs/pose-files.md lists the versions."""

from types import SimpleNamespace as Fields

import numpy as np
import pytest
import torch

from gait_sdk import GaitError
from gait_sdk.adapters import from_mediapipe, from_mmpose, from_rtmlib, from_supervision, from_ultralytics, to_tracks
from gait_sdk.poses.skeletons import SKELETONS

SIZE = (1920, 1080)


def widened(people, joints, count=None):
    wide = np.full((len(people), count or joints, 3), 0.5)
    wide[:, SKELETONS[joints]] = people
    return wide


def ultralytics(people, ids=None):
    return Fields(keypoints=Fields(data=torch.tensor(people, requires_grad=True)), boxes=Fields(id=ids))


def landmarks(people):
    return [[Fields(x=x, y=y, z=-0.2, visibility=c) for x, y, c in pose / (*SIZE, 1)] for pose in widened(people, 33)]


def sample(people, **extra):
    return Fields(pred_instances=Fields(keypoints=people[..., :2], keypoint_scores=people[..., 2]), **extra)


def instances(people):
    return [{"keypoints": pose[:, :2].tolist(), "keypoint_scores": pose[:, 2].tolist()} for pose in people]


def pair(people):
    return people[..., :2], people[..., 2]


ADAPTERS = {
    "ultralytics": lambda people: from_ultralytics([ultralytics(people)]),
    "mediapipe": lambda people: from_mediapipe(Fields(pose_landmarks=landmarks(people)), SIZE),
    "rtmlib": lambda people: from_rtmlib(pair(people)),
    "rtmlib with feet": lambda people: from_rtmlib(*pair(widened(people, 17, 26))),
    "rtmlib in OpenPose order": lambda people: from_rtmlib(*pair(widened(people, 18, 134))),
    "rtmlib with feet, in OpenPose order": lambda people: from_rtmlib(*pair(widened(people, 18, 27))),
    "mmpose inferencer": lambda people: from_mmpose({"predictions": [instances(widened(people, 133))]}),
    "mmpose top-down": lambda people: from_mmpose([sample(pose[None]) for pose in people]),
    "mmpose merged": lambda people: from_mmpose(sample(people)),
    "supervision": lambda people: from_supervision(Fields(xy=people[..., :2], keypoint_confidence=people[..., 2])),
    "older supervision": lambda people: from_supervision(Fields(xy=people[..., :2], confidence=people[..., 2])),
}


@pytest.fixture
def scene(walk):
    first = walk(seconds=1.0) * np.float32([1, 1, 0.8])
    return np.stack([first, first + np.float32([500, 0, 0])], axis=1)


@pytest.mark.parametrize("name", ADAPTERS)
def test_frames_of_two_people_or_none_become_tracks(name, scene):
    frames = [ADAPTERS[name](people[:0] if number == 10 else people) for number, people in enumerate(scene)]
    assert frames[10].keypoints.shape == (0, 17, 3)
    assert frames[0].keypoints.dtype == np.float32 and frames[0].track_ids is None
    scene[10] = 0
    np.testing.assert_allclose(
        [track.keypoints for track in to_tracks(iter(frames), 30)], scene.swapaxes(0, 1), atol=0.01
    )


def test_track_ids(scene):
    for frame in (
        from_ultralytics(ultralytics(scene[0], torch.tensor([4.0, 7.0]))),
        from_mmpose([sample(scene[0, :1], track_id=4), sample(scene[0, 1:], track_id=7)]),
        from_supervision(Fields(xy=scene[0, ..., :2]), [4, 7]),
    ):
        assert frame.track_ids.tolist() == [4, 7]
        assert [track.track_id for track in to_tracks([frame] * 20, 30)] == [4, 7]


def test_a_figure_drawn_on_an_empty_picture_is_no_one(scene):
    sure, faint, whole = scene[0, :1], scene[0, :1] * np.float32([1, 1, 0.25]), [[0.0, 0.0, 1920.0, 1080.0]]
    for people, box, found in ((faint, whole, 0), (sure, whole, 1), (faint, [[310.5, 20.2, 500.1, 700.9]], 1)):
        assert len(from_mmpose([instances(people)[0] | {"bbox": box}]).keypoints) == found
        merged = sample(people)
        merged.pred_instances.bboxes = np.array(box)
        assert len(from_mmpose(merged).keypoints) == found
    assert [len(from_rtmlib(pair(people)).keypoints) for people in (faint, sure)] == [0, 1]


def test_mediapipe_apis_that_find_one_person(scene):
    (points,) = landmarks(scene[0, :1])
    for found in (Fields(landmark=points), points):
        np.testing.assert_allclose(
            from_mediapipe(Fields(pose_landmarks=found), SIZE).keypoints, scene[0, :1], atol=0.01
        )
    assert len(from_mediapipe(Fields(pose_landmarks=None), SIZE).keypoints) == 0


def test_supervision_hides_joints_that_are_not_visible(scene):
    frame = from_supervision(Fields(xy=scene[0, ..., :2], visible=np.tile(np.arange(17) != 3, (2, 1))))
    assert frame.keypoints[..., 2].tolist() == [[1] * 3 + [0] + [1] * 13] * 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: from_ultralytics("a.jpg"), "Ultralytics Results, not str"),
        (lambda: from_ultralytics(Fields(keypoints=None, boxes=[1])), "-pose model"),
        (lambda: from_mediapipe(Fields(pose_landmarks=[]), None), "image_size"),
        (lambda: from_mmpose({"predictions": [[], []]}), "2 frames"),
        (lambda: from_mmpose(None), "not NoneType"),
        (lambda: from_rtmlib(np.ones((1, 21, 2)), np.ones((1, 21))), "21 unnamed joints"),
        (lambda: from_rtmlib(np.ones((2, 17, 2)), np.ones((1, 17))), "scores"),
        (lambda: from_supervision(Fields(xy=np.ones((2, 17, 2))), [1]), "1 track ids for 2 people"),
        (lambda: to_tracks([np.ones((1, 17, 3))], 30), "PoseFrame"),
    ],
)
def test_wrong_input_names_the_cause(call, cause):
    with pytest.raises(GaitError, match=cause):
        call()
