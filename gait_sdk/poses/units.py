"""Frame rates and picture sizes: the two things that keypoints do not say about themselves."""

import math
from typing import Any

import numpy as np

from gait_sdk.errors import InputError

ImageSize = tuple[float, float]

MAX_FPS = 100_000
MIN_IMAGE_SIDE = 32
NEEDS_SIZE = (
    "the coordinates run from 0 to 1, so the picture's size is needed: "
    "give image_size=(width, height), or --image-size WIDTHxHEIGHT"
)
_A_WALK = 17 * 20  # joints: more than one frame's people have
_SURELY_PIXELS = 16.0  # no estimator puts a joint this many pictures outside the picture


def check_fps(fps: Any) -> float:
    rate = _number(fps)
    if not 0 < rate <= MAX_FPS:
        raise InputError(f"fps (the frame rate) must be a positive number up to {MAX_FPS:,}, not {fps!r}")
    return rate


def check_image_size(image_size: Any) -> ImageSize:
    sides = [_number(side) for side in image_size] if np.iterable(image_size) else []
    if len(sides) != 2 or not all(MIN_IMAGE_SIDE <= side < 1e6 for side in sides):
        raise InputError(f"image_size must be (width, height) in pixels, {MIN_IMAGE_SIDE} or more, not {image_size!r}")
    return sides[0], sides[1]


def _number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, (str, bytes, bool)) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def is_normalised(keypoints: np.ndarray) -> bool:
    """Whether `to_coco`'s output is in shares of the picture. Estimators guess some joints outside it.

    Small coordinates around zero are neither that nor pixels, and are refused.
    """
    if not keypoints.size or keypoints.flat[0] > _SURELY_PIXELS or np.abs(keypoints[..., :2]).max() > _SURELY_PIXELS:
        return False
    points = keypoints[keypoints[..., 2] > 0][:, :2]
    if _is_centred(points):
        raise InputError(
            "the coordinates lie around zero, like metres from the hips, so nothing says whether x and y have one "
            "scale: give the positions in the picture, in pixels or from 0 to 1"
        )
    return bool(len(points) and np.ptp(points, axis=0).any() and (np.abs(points - 0.5) <= 1).mean() >= 0.8)


def _is_centred(points: np.ndarray) -> bool:
    """Someone who enters the picture is partly outside it, but on one side only and not for long."""
    below = (points < 0).mean(axis=0) if len(points) else np.zeros(2)
    return bool(below.min() > 0.15 or (below.max() > 0.3 and len(points) > _A_WALK))


def to_pixels(keypoints: np.ndarray, image_size: ImageSize | None) -> np.ndarray:
    """`to_coco`'s output in pixels. Keypoints that are in pixels already come back as they are."""
    size = None if image_size is None else check_image_size(image_size)
    if not is_normalised(keypoints):
        return keypoints
    if size is None:
        raise InputError(NEEDS_SIZE)
    return keypoints * np.array([*size, 1], np.float32)
