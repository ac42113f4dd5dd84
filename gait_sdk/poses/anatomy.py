"""Whether joints, as they were read, make an upright human body."""

from typing import Literal

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.skeletons import ANKLES, FACE, SHOULDERS, from_skeleton
from gait_sdk.read_options import SKELETON_NAMES

JointOrder = Literal[
    "fixed", "named", "counted"
]  # what tells which of a file's joints is which: format, names or count

FITS, MISFITS = (
    0.12,
    0.25,
)  # of `misfit`: walkers stay below the first, and a wrong order of joints lies above the second
SMOOTH = 0.2  # of `change`: someone moves less than this from one frame to the next

# Left and right shoulder, elbow, wrist, hip, knee and ankle, on the way from the shoulders (0) down to the ankles (1).
_HEIGHTS = np.repeat([0.0, 0.22, 0.39, 0.39, 0.69, 1.0], 2)
_WEIGHTS = np.repeat([1.0, 0.25, 0.1, 1.0, 1.0, 1.0], 2)  # arms go anywhere
_SAMPLE = 64
_SURE = 0.3  # of the best confidence: estimators put the joints below this anywhere
_FEWEST_PIXELS, _PIXELS_A_METRE = 16, 200


def sample(poses: np.ndarray) -> np.ndarray:
    return poses[:: len(poses) // _SAMPLE + 1]


def drops(keypoints: np.ndarray) -> np.ndarray:
    """How far the ankles lie below the shoulders, in each pose [17,3] that has them."""
    whole = keypoints[(keypoints[:, np.r_[SHOULDERS, ANKLES], 2] > 0).all(axis=1)]
    return whole[:, ANKLES, 1].mean(axis=1) - whole[:, SHOULDERS, 1].mean(axis=1)


def as_in_a_picture(keypoints: np.ndarray) -> np.ndarray:
    """Motion capture's markers [N,17,3], in pixels or in metres and with y either way, as pixels with y down."""
    keypoints, heights, seen = keypoints.copy(), drops(keypoints), keypoints[..., 2] > 0
    if len(heights) and (height := np.median(heights)) and height < _FEWEST_PIXELS:
        scale = _PIXELS_A_METRE if abs(height) < _FEWEST_PIXELS else 1
        points = keypoints[seen][:, :2] * [scale, scale * np.sign(height)]
        keypoints[seen, :2] = points - points.min(axis=0) + _PIXELS_A_METRE
    keypoints[..., 2] = seen  # their third value is depth
    return keypoints


def misfit(keypoints: np.ndarray) -> float:
    """How far the joints of the better poses in [N,17,3] lie from a standing body's, either way up, in body heights.

    NaN where no pose has its shoulders and ankles.
    """
    poses = sample(keypoints)
    poses = poses[(poses[:, np.r_[SHOULDERS, ANKLES], 2] > 0).all(axis=1)].astype(float)
    if not len(poses):
        return np.nan
    limbs, drop = poses[:, FACE.stop :], drops(poses)[:, None]
    weights = _WEIGHTS * (limbs[..., 2] > 0)
    offsets = (limbs[..., :2] - limbs[:, :2, :2].mean(axis=1, keepdims=True)) / np.where(drop, drop, 1e-9)[..., None]
    errors = np.abs(offsets[..., 1] - _HEIGHTS) + np.maximum(np.abs(offsets[..., 0]) - 0.4, 0)
    return float(np.sort(np.sqrt((errors**2 * weights).sum(axis=1) / weights.sum(axis=1)))[len(poses) // 4])


def choose_skeleton(keypoints: np.ndarray, wanted: str | None, order: JointOrder) -> str:
    """The skeleton to read [N,17,3] with: the one `wanted`, unless that makes no body.

    Joints that a file names, or that its format fixes, are taken as they are if they can be. For others, and
    for y under the name of x, the error says which skeleton would do.
    """
    wanted = wanted or "coco"
    if order == "fixed" and wanted == "coco":
        return wanted
    sure = keypoints * (keypoints[..., 2:] >= _SURE * keypoints[..., 2].max(initial=0))
    misfits = {skeleton: misfit(from_skeleton(sure, skeleton)) for skeleton in SKELETON_NAMES}
    if order != "counted" and misfits["coco"] <= MISFITS:
        return "coco"
    if misfits[wanted] <= MISFITS:
        return wanted
    if order == "fixed":
        return "coco"
    for skeleton in SKELETON_NAMES:
        if misfits[skeleton] < FITS and np.median(drops(from_skeleton(sure, skeleton))) > 0:
            raise InputError(
                f'the joints make no upright body as "{wanted}", but do as "{skeleton}": '
                f'give skeleton="{skeleton}", or --skeleton {skeleton}'
            )
    if (
        order == "counted"
        and not any(value <= MISFITS for value in misfits.values())
        and len(drops(sure)) >= _SAMPLE / 2
    ):
        raise InputError(
            f"the joints make no body with any value of skeleton or --skeleton ({', '.join(SKELETON_NAMES)}): "
            "put them in COCO's order as x, then y, or name them in a table"
        )
    return wanted


def change(keypoints: np.ndarray, rows: np.ndarray, other_rows: np.ndarray) -> float:
    """The usual distance between the joints of pairs of poses in [N,17,3], as a share of the bodies' size."""
    first, second = keypoints[sample(rows)], keypoints[sample(other_rows)]
    both = (first[..., 2] > 0) & (second[..., 2] > 0)
    kept = both.sum(axis=1) > 1
    if not kept.any():
        return np.inf
    one, other = (np.where(both[kept, :, None], poses[kept, :, :2], np.nan) for poses in (first, second))
    size = (np.nanmax(one, axis=1) - np.nanmin(one, axis=1)).max(axis=1) + 1e-9
    return float(np.median(np.nanmean(np.abs(one - other), axis=(1, 2)) / size))
