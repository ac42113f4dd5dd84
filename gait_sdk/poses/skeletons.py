"""The COCO-17 skeleton, and where its joints lie in other estimators' skeletons."""

from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.arrays import as_float32, as_numbers

_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
COCO_JOINTS = ("nose", *(f"{side}_{joint}" for joint in _PAIRS for side in ("left", "right")))

FACE, SHOULDERS, ELBOWS, WRISTS = slice(0, 5), slice(5, 7), slice(7, 9), slice(9, 11)
HIPS, KNEES, ANKLES = slice(11, 13), slice(13, 15), slice(15, 17)

BONES = (
    *((0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6)),
    *((5, 6), (5, 7), (7, 9), (6, 8), (8, 10), (5, 11), (6, 12)),
    *((11, 12), (11, 13), (13, 15), (12, 14), (14, 16)),
)

# By number of joints: the source index of each COCO joint.
SKELETONS = {
    17: tuple(range(17)),  # COCO
    18: (0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10),  # OpenPose COCO
    25: (0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11),  # OpenPose BODY_25
    33: (0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28),  # MediaPipe
    133: tuple(range(17)),  # COCO-WholeBody
}

_H36M_LIMBS = (11, 14, 12, 15, 13, 16, 4, 1, 5, 2, 6, 3)  # its neck and head are none of COCO's face points

PHANTOM_SCORE = 0.4  # the mean over the joints of a figure on an empty picture stays below this

# Beyond this float32 no longer holds whole pixels, so the value is a placeholder and not a position.
MAX_VALUE = 1e7
_ZERO_RECORD = np.zeros(1, "V12")


def to_coco(keypoints: Any) -> np.ndarray:
    """[..., J, 2 or 3] as a new float32 [..., 17, 3], in which every missing joint is (0, 0, 0).

    Estimators mark a missing joint with NaN, a confidence of 0 or less, or the position (0, 0) or (-1, -1).
    """
    array = as_numbers(keypoints)
    check_skeleton(array.shape)
    if array.shape[-2] != 17:
        array = array[..., SKELETONS[array.shape[-2]], :]
    coco = as_float32(array)
    if coco.shape[-1] == 2:
        points, coco = coco, np.ones((*coco.shape[:-1], 3), np.float32)
        coco[..., 0], coco[..., 1] = points[..., 0], points[..., 1]
    elif np.may_share_memory(coco, array):
        coco = coco.copy()
    if coco.size and not (coco.min() > 0 and coco.max() < MAX_VALUE):
        as_records(coco).put(_missing(coco.reshape(-1, 3)), _ZERO_RECORD)
    return coco


def as_records(joints: np.ndarray) -> np.ndarray:
    """Contiguous float32 [..., 3] with one item for each joint. NumPy moves those much faster than rows."""
    return joints.reshape(-1).view(_ZERO_RECORD.dtype)


def from_skeleton(keypoints: np.ndarray, skeleton: str | None) -> np.ndarray:
    """`to_coco`'s output for 17 joints that were not COCO's after all, but those of one of `SKELETON_NAMES`."""
    if skeleton == "movenet":
        return keypoints[..., [1, 0, 2]]
    if skeleton == "h36m":
        coco = np.zeros_like(keypoints)
        coco[..., FACE.stop :, :] = keypoints[..., _H36M_LIMBS, :]
        return coco
    return keypoints


def present(keypoints: np.ndarray) -> np.ndarray:
    """Which joints of [..., 3] hold a real detection."""
    found = np.ones(keypoints.shape[:-1], bool)
    found.put(_missing(keypoints.reshape(-1, 3)), False)
    return found


def _missing(joints: np.ndarray) -> np.ndarray:
    x, y, confidence = joints.T
    lost = ~(confidence > 0)
    if len(alike := ((x == y) & ~lost).nonzero()[0]):
        lost[alike] = (x[alike] == 0) | (x[alike] == -1)
    if np.count_nonzero(in_range := np.abs(joints) < MAX_VALUE) < joints.size:
        lost.put((~in_range).ravel().nonzero()[0] // 3, True)
    return lost.nonzero()[0]


def is_depth(third: np.ndarray) -> bool:
    """Whether the joints' third values are depth and not confidence. -1 is a common mark for a missing joint."""
    return bool((third < 0).any() and ((third < 0) & (third != -1)).mean() > 0.2)


def is_phantom(scores: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Which of MMPose's figures, with `scores` [N,J] and `boxes` [N,4], it drew on a picture in which it found no one.

    Their box is the whole picture. So is that of someone in a cropped picture, whose joints are sure.
    """
    is_whole_picture = (boxes[:, :2] == 0).all(axis=1) & (boxes[:, 2:] == np.floor(boxes[:, 2:])).all(axis=1)
    return is_whole_picture & (scores[:, :17].mean(axis=1) < PHANTOM_SCORE)


def check_skeleton(shape: tuple[int, ...]) -> None:
    if len(shape) >= 2 and shape[-2] in SKELETONS and shape[-1] in (2, 3):
        return
    image = len(shape) >= 3 and min(shape[-3:-1]) >= 28 and shape[-1] in (1, 3, 4) and shape[-2] not in SKELETONS
    raise InputError(
        f"poses must have the shape [frames, joints, 2 or 3] with {', '.join(map(str, SKELETONS))} joints, "
        f"not {list(shape)}" + (". That looks like an image: run a pose estimator on it first" if image else "")
    )
