"""What every reader returns, and the limits that they share."""

from dataclasses import dataclass

import numpy as np

MAX_TEXT_BYTES = 8 << 30  # about twenty hours of AlphaPose JSON with three people in view
MAX_ARRAY_BYTES = 2 << 30
MAX_POSES = 10_000_000
MAX_FRAME_NUMBER = 10**15  # exact in the float64 that JSON and CSV numbers pass through

FORMAT_NAME = "gait-poses"  # what `write_poses` writes
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Detections:
    """The poses of one video, in any order and in the file's own units."""

    frames: np.ndarray  # int64 [N]
    keypoints: np.ndarray  # float32 [N,17,3]
    ids: np.ndarray | None = None  # int64 [N], with -1 for none
    video: str = ""
    fps: float | None = None
    fps_is_measured: bool = False  # from a time column, which may hold the time of processing instead
    is_track: bool = False  # the format says that these are one person's, one pose a frame
    track_id: int | str | None = None
    estimator: str | None = None

    @classmethod
    def at_times(
        cls, seconds: np.ndarray, keypoints: np.ndarray, fps: float, estimator: str | None = None
    ) -> "Detections":
        """Poses [N,17,3] with the time of each, on the nearest frames of an even rate. No two times share a frame."""
        moments, which = np.unique(seconds, return_inverse=True)
        order = np.arange(len(moments))
        frames = np.maximum.accumulate(np.rint(moments * fps).astype(np.int64) - order) + order
        return cls(frames[which], keypoints, fps=fps, estimator=estimator)

    @classmethod
    def of_track(
        cls, keypoints: np.ndarray, fps: float | None = None, track_id: int | str | None = None, start_frame: int = 0
    ) -> "Detections":
        return cls(start_frame + np.arange(len(keypoints)), keypoints, fps=fps, is_track=True, track_id=track_id)


@dataclass(frozen=True)
class Contents:
    format: str
    videos: list[Detections]
    joints: int  # in the file, before they were mapped to COCO-17
    notes: tuple[str, ...] = ()
