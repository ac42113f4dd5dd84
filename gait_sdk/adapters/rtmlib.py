"""rtmlib's 2D solutions: Body, BodyWithFeet, Wholebody and PoseTracker."""

from typing import Any

from gait_sdk.adapters.frame import PoseFrame, make_frame, wrong_type


def from_rtmlib(keypoints: Any, scores: Any = None) -> PoseFrame:
    """The pair that `model(image)` returns, whole or unpacked, with or without `to_openpose`."""
    if scores is None:
        if not (isinstance(keypoints, tuple) and len(keypoints) == 2):
            raise wrong_type("rtmlib's pair (keypoints, scores)", keypoints)
        keypoints, scores = keypoints
    return make_frame(keypoints, scores)
