"""What every reader returns, and the limits that they share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gait_sdk.poses.anatomy import JointOrder

MAX_TEXT_BYTES = 8 << 30  # about twenty hours of AlphaPose JSON with three people in view
MAX_ARRAY_BYTES = 2 << 30
MAX_POSES = 10_000_000


@dataclass(frozen=True)
class Detections:
    """The poses of one video, in any order and in the file's own units."""

    frames: np.ndarray  # int64 [N]
    keypoints: np.ndarray  # float32 [N,17,3]
    ids: np.ndarray | None = None  # int64 [N], with -1 for none
    video: str = ""
    fps: float | None = None
    is_track: bool = False  # the format says that these are one person's, one pose a frame
    track_id: int | str | None = None
    estimator: str | None = None
    recording: int = 0  # the same for the tracks of one video

    @classmethod
    def of_track(cls, keypoints: np.ndarray, fps: float | None, track_id: Any, start_frame: int) -> "Detections":
        return cls(start_frame + np.arange(len(keypoints)), keypoints, fps=fps, is_track=True, track_id=track_id)


@dataclass(frozen=True)
class Contents:
    format: str
    videos: list[Detections]
    joints: int  # in the file, before they were mapped to COCO-17
    notes: tuple[str, ...] = ()
    image_size: tuple[float, float] | None = None
    order: JointOrder = "fixed"
