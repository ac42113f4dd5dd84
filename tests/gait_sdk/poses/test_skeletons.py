import numpy as np
import pytest

from gait_sdk import GaitError
from gait_sdk.poses.skeletons import COCO_JOINTS, to_coco

# Each estimator's own documented order, with "-" for joints that COCO lacks.
ARMS = "right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist"
LEGS = "right_hip right_knee right_ankle left_hip left_knee left_ankle"
FACE = "right_eye left_eye right_ear left_ear"
ORDERS = {
    "openpose": f"nose - {ARMS} {LEGS} {FACE}".split(),
    "body25": f"nose - {ARMS} - {LEGS} {FACE} - - - - - -".split(),
    "mediapipe": [
        *["nose", "-", "left_eye", "-", "-", "right_eye", "-", "left_ear", "right_ear", "-", "-"],
        *COCO_JOINTS[5:11],
        *"------",
        *COCO_JOINTS[11:],
        *"----",
    ],
    "wholebody": [*COCO_JOINTS, *"-" * 116],
}


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
def test_each_skeleton_maps_by_joint_name(order):
    source = [[COCO_JOINTS.index(name) + 1 if name != "-" else 99, 50] for name in order]
    assert to_coco(source).tolist() == [[index + 1, 50, 1] for index in range(17)]


@pytest.mark.parametrize(
    "mark",
    [(np.nan, 5, 1), (5, np.inf, 1), (5, 5, np.nan), (5, 5, 0), (5, 5, -1), (0, 0, 0.3), (-1, -1, 1), (1e300, 5, 1)],
)
def test_every_mark_of_a_missing_joint_becomes_zeros(mark):
    frame = np.full((17, 3), 7.0)
    frame[3] = mark
    coco = to_coco(frame)
    assert not coco[3].any()
    assert (np.delete(coco, 3, axis=0) == 7).all()


def test_low_confidence_and_points_outside_the_picture_are_kept():
    frame = np.tile(np.float32([-20, 0, 0.01]), (17, 1))
    np.testing.assert_array_equal(to_coco(frame), frame)


def test_a_frame_without_people_is_fine():
    assert to_coco(np.empty((0, 25, 3))).shape == (0, 17, 3)


def test_an_unknown_skeleton_is_refused():
    with pytest.raises(GaitError, match=r"17, 18, 25, 33, 133 joints, not \[4, 21, 3\]"):
        to_coco(np.ones((4, 21, 3)))
