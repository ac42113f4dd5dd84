"""rtmlib's 2D solutions: Body, BodyWithFeet, Wholebody and PoseTracker."""

from typing import Any

from gait_sdk.adapters.frame import PoseFrame, make_frame, wrong_type

_PHANTOM_SCORE = 0.3  # below that for MMPose, since there is no box to confirm it


def from_rtmlib(keypoints: Any, scores: Any = None) -> PoseFrame:
    """The pair that `model(image)` returns, whole or unpacked, with or without `to_openpose`."""
    if scores is None:
        if not (isinstance(keypoints, tuple) and len(keypoints) == 2):
            raise wrong_type("rtmlib's pair (keypoints, scores)", keypoints)
        keypoints, scores = keypoints
    frame = make_frame(keypoints, scores)
    # When its detector finds no one, rtmlib draws one figure on the whole picture, and does not say so.
    is_phantom = len(frame.keypoints) == 1 and frame.keypoints[..., 2].mean() < _PHANTOM_SCORE
    return make_frame([]) if is_phantom else frame
