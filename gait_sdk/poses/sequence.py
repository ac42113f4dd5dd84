"""One person's keypoints over time: the type that readers, trackers, models and galleries pass around."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.arrays import as_numbers
from gait_sdk.poses.skeletons import check_skeleton, is_depth, to_coco
from gait_sdk.poses.units import ImageSize, check_fps, to_pixels


@dataclass(frozen=True, eq=False)
class PoseSequence:
    """Keypoints float32 [T, 17, 3] at even spacing: x and y in pixels with y down, and a confidence.

    Any skeleton that `to_coco` knows is accepted, and copied. A missing joint or frame is (0, 0, 0).
    """

    keypoints: np.ndarray = field(repr=False)
    fps: float
    track_id: int | str | None = None
    start_frame: int = 0
    source: str | None = None
    estimator: str | None = None  # the pose estimator's name, where it is known

    def __post_init__(self) -> None:
        object.__setattr__(self, "fps", check_fps(self.fps))
        object.__setattr__(self, "keypoints", to_coco(_as_frames(self.keypoints)))

    def __len__(self) -> int:
        return len(self.keypoints)

    @property
    def seconds(self) -> float:
        return len(self) / self.fps


def as_sequence(poses: Any, fps: float | None = None, image_size: ImageSize | None = None) -> PoseSequence:
    """Any accepted walk, in pixels. A `PoseSequence` keeps its own frame rate; a bare array needs `fps`."""
    if isinstance(poses, PoseSequence):
        sequence = poses
    else:
        frames = _as_frames(poses)
        if fps is None:
            raise InputError("a bare array does not carry its frame rate: give fps")
        if is_depth(frames[..., 2:]):  # it would pass for a walk with half of its joints missing
            raise InputError(
                "the third value of many joints is negative, so it is not a confidence: pass x and y alone"
            )
        sequence = PoseSequence(frames, fps)
    pixels = to_pixels(sequence.keypoints, image_size)
    return sequence if pixels is sequence.keypoints else replace(sequence, keypoints=pixels)


def spread_over_frames(frames: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """`poses` [N, 17, 3] at their rising frame numbers, from the first to the last. The frames between are missing."""
    keypoints = np.zeros((frames[-1] - frames[0] + 1, 17, 3), np.float32)
    keypoints[frames - frames[0]] = poses
    return keypoints


def fill_between(keypoints: np.ndarray, most: int) -> np.ndarray:
    """[T,17,3] with each run of at most `most` empty frames drawn in between the poses at its ends."""
    seen, empty = (np.flatnonzero(keypoints[..., 2].any(axis=1) == wanted) for wanted in (True, False))
    empty = empty[(empty > seen[0]) & (empty < seen[-1])] if len(seen) else seen
    after = np.searchsorted(seen, empty)
    short = seen[after] - seen[after - 1] <= most + 1
    empty, start, end = empty[short], seen[after[short] - 1], seen[after[short]]
    share, filled = ((empty - start) / (end - start))[:, None, None], keypoints.copy()
    in_both = (keypoints[start, :, 2:] > 0) & (keypoints[end, :, 2:] > 0)
    filled[empty] = in_both * ((1 - share) * keypoints[start] + share * keypoints[end])
    return filled


def _as_frames(poses: Any) -> np.ndarray:
    array = as_numbers(poses)
    if array.ndim and not len(array):
        raise InputError("the walk is empty: it has no frames")
    check_skeleton(array.shape)
    if array.ndim != 3:
        raise InputError(f"one walk has the shape [frames, joints, 2 or 3], not {list(array.shape)}")
    return array
