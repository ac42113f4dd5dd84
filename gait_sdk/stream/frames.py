"""Checking one frame before it can change a stream's state."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from gait_sdk.errors import GaitError, InputError
from gait_sdk.poses.arrays import as_numbers
from gait_sdk.poses.sequence import as_sequence
from gait_sdk.poses.skeletons import SKELETONS, from_skeleton, to_coco
from gait_sdk.poses.units import ImageSize
from gait_sdk.tracking.ids import Ids, clean_ids
from gait_sdk.tracking.tracker import check_crowd

_MAX_TIMESTAMP = 1e11  # seconds since 1970 stay below this, and milliseconds since then do not


class FrameError(InputError):
    """A frame was refused. The stream is as it was, and takes the next one."""


class Frame(NamedTuple):
    time: float
    poses: np.ndarray  # [people,17,3], in pixels
    ids: Ids | None


def check_frame(
    keypoints: Any, timestamp: Any, track_ids: Any, image_size: ImageSize | None, skeleton: str | None
) -> Frame:
    try:
        time, poses = _time(timestamp), _poses(keypoints, image_size, skeleton)
        return Frame(time, poses, None if track_ids is None else clean_ids(track_ids, len(poses)))
    except GaitError as error:
        raise FrameError(str(error)) from None


def _time(timestamp: Any) -> float:
    if isinstance(timestamp, bool) or not isinstance(timestamp, int | float | np.integer | np.floating | Fraction):
        raise GaitError(f"the timestamp must be a number of seconds, not {type(timestamp).__name__}")
    if not -_MAX_TIMESTAMP < timestamp < _MAX_TIMESTAMP:
        raise GaitError(f"the timestamp must be finite and below {_MAX_TIMESTAMP:g}: give seconds, not milliseconds")
    return float(timestamp)


def _poses(keypoints: Any, image_size: ImageSize | None, skeleton: str | None) -> np.ndarray:
    array = as_numbers([] if keypoints is None else keypoints)
    if not array.size:
        return np.zeros((0, 17, 3), np.float32)
    if array.ndim not in (2, 3) or array.shape[-2] not in SKELETONS or array.shape[-1] not in (2, 3):
        raise GaitError(
            f"a frame's keypoints must have the shape [people, joints, 2 or 3] with "
            f"{', '.join(map(str, SKELETONS))} joints, not {list(array.shape)}"
        )
    people = array.reshape(-1, *array.shape[-2:])
    check_crowd(len(people))
    if skeleton is not None and people.shape[1] == 17:
        people = from_skeleton(to_coco(people), skeleton)
    # Skeletons and units convert alike whether the first axis counts frames or people.
    return as_sequence(people, 1.0, image_size).keypoints
