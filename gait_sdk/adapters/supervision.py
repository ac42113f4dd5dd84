"""Roboflow's supervision."""

from typing import Any

import numpy as np

from gait_sdk.adapters.frame import PoseFrame, make_frame, wrong_type


def from_supervision(key_points: Any, track_ids: Any = None) -> PoseFrame:
    """One frame's `KeyPoints`. They carry no ids: pass a tracker's, one for each person and in the same order."""
    if not hasattr(key_points, "xy"):
        raise wrong_type("supervision's KeyPoints", key_points)
    name = "keypoint_confidence" if hasattr(key_points, "keypoint_confidence") else "confidence"  # before 0.32
    scores, visible = getattr(key_points, name, None), getattr(key_points, "visible", None)
    if visible is not None:
        scores = np.where(visible, 1.0 if scores is None else scores, 0.0)
    return make_frame(key_points.xy, scores, track_ids)
