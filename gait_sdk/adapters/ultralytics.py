"""Ultralytics YOLO pose models."""

from typing import Any

from gait_sdk.adapters.frame import PoseFrame, make_frame, wrong_type
from gait_sdk.errors import InputError


def from_ultralytics(result: Any) -> PoseFrame:
    """One frame's `Results`, or the list of one that a call on one picture returns. `model.track` adds the ids."""
    if isinstance(result, list | tuple) and len(result) == 1:
        result = result[0]
    if not (hasattr(result, "keypoints") and hasattr(result, "boxes")):
        raise wrong_type("one frame's Ultralytics Results", result)
    if result.keypoints is None:
        if result.boxes is not None and len(result.boxes):
            raise InputError("these Ultralytics results hold boxes but no keypoints: use a -pose model")
        return make_frame([])
    return make_frame(result.keypoints.data, ids=getattr(result.boxes, "id", None))
