"""A walk as the page's player takes it: on the spot, at one size, and a byte to a coordinate."""

import base64
import math

import numpy as np

from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import HIPS

MAX_SECONDS, MAX_FPS = 8, 30
MISSING = -128
_HEIGHT = 150  # of a body, in steps of a byte


def encode_clip(walk: PoseSequence) -> dict[str, object]:
    """Its frame rate, and int8 [frames,17,2] in base64."""
    step = math.ceil(round(walk.fps) / MAX_FPS) or 1
    poses = walk.keypoints[: math.ceil(MAX_SECONDS * walk.fps) : step]
    seen, points = poses[..., 2] > 0, np.full((len(poses), 17, 2), MISSING, np.int8)
    if len(rows := np.flatnonzero(seen.any(1))):
        joints = np.ma.masked_array(poses[rows, :, :2], np.repeat(~seen[rows, :, None], 2, 2))
        centres = joints[:, HIPS].mean(1).filled(joints.mean(1).data)
        heights = np.asarray(joints[..., 1].max(1) - joints[..., 1].min(1))
        # Smoothing over a stride takes out the way through the picture, and leaves the body's own bounce.
        centres, heights = (_smoothed(values, walk.fps / step) for values in (centres, heights[:, None]))
        scaled = (joints - centres[:, None]) * (_HEIGHT / np.maximum(heights, 1))[:, None]
        points[rows] = scaled.round().clip(-127, 127).filled(MISSING)
    return {"fps": walk.fps / step, "points": base64.b64encode(points.tobytes()).decode()}


def _smoothed(values: np.ndarray, fps: float) -> np.ndarray:
    """A moving mean of [T,C]. Its ends are mirrored about the last point, so that a steady trend stays as it is."""
    half = min(len(values) - 1, round(fps / 2))
    padded = np.pad(values, ((half, half), (0, 0)), "reflect", reflect_type="odd")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * half + 1, 0).mean(-1)
