"""One frame's people, as every adapter returns them, and the way from many frames to tracks."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.arrays import as_numbers
from gait_sdk.poses.joints import pick_joints
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.units import check_fps
from gait_sdk.tracking import split_tracks


class PoseFrame(NamedTuple):
    keypoints: np.ndarray  # float32 [people,17,3]: x and y in pixels, and a confidence
    track_ids: np.ndarray | None = None  # int64 [people], where the estimator tracks


def make_frame(points: Any, scores: Any = None, ids: Any = None) -> PoseFrame:
    """From points [people,J,2 or 3], scores [people,J] and ids [people], as lists, arrays or tensors."""
    poses = _on_host(points)
    if not poses.size:
        return PoseFrame(np.empty((0, 17, 3), np.float32))
    if poses.ndim != 3 or poses.shape[2] not in (2, 3):
        raise InputError(f"one frame's keypoints have the shape [people, joints, 2 or 3], not {list(poses.shape)}")
    if scores is not None:
        scores = _on_host(scores)
        if scores.shape != poses.shape[:2]:
            raise InputError(f"the scores have the shape {list(scores.shape)}, and {list(poses.shape[:2])} is needed")
        poses = np.concatenate([poses[..., :2], np.maximum(scores, 0)[..., None]], axis=-1)
    if ids is not None:
        ids = _on_host(ids).astype(np.int64).ravel()
        if len(ids) != len(poses):
            raise InputError(f"there are {len(ids)} track ids for {len(poses)} people")
    return PoseFrame(pick_joints(poses), ids)


def wrong_type(expected: str, value: Any) -> InputError:
    return InputError(f"expected {expected}, not {type(value).__name__}")


def _on_host(values: Any) -> np.ndarray:
    # A torch tensor may be on a GPU, in a graph, or in a precision that NumPy lacks.
    return as_numbers(values.detach().cpu().double() if hasattr(values, "detach") else values)


def to_tracks(frames: Iterable[PoseFrame], fps: float) -> list[PoseSequence]:
    """Every frame of a video, the empty ones too, → its tracks, longest first."""
    fps = check_fps(fps)
    numbers, poses, ids = [], [], []
    for number, frame in enumerate(frames):
        if not isinstance(frame, PoseFrame):
            raise wrong_type("a PoseFrame from one of the from_… adapters", frame)
        people = len(frame.keypoints)
        numbers += [number] * people
        ids += [None] * people if frame.track_ids is None else list(frame.track_ids)
        poses.append(frame.keypoints)
    if not numbers:
        return []
    return split_tracks(np.array(numbers), np.concatenate(poses), fps, ids if set(ids) != {None} else None)
