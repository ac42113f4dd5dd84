"""MediaPipe's Tasks API, and its older `solutions.pose` and `solutions.holistic`."""

from typing import Any

from gait_sdk.adapters.frame import PoseFrame, make_frame, wrong_type
from gait_sdk.poses.units import ImageSize, check_image_size


def from_mediapipe(result: Any, image_size: ImageSize) -> PoseFrame:
    """The result of `detect` or `process`. Its landmarks run from 0 to 1, hence `image_size`: (width, height)."""
    width, height = check_image_size(image_size)
    if not hasattr(result, "pose_landmarks"):
        raise wrong_type("a MediaPipe result with pose_landmarks", result)
    people = result.pose_landmarks or []
    if hasattr(people, "landmark"):
        people = [people.landmark]
    elif people and hasattr(people[0], "x"):  # HolisticLandmarker finds one person
        people = [people]
    return make_frame([[(p.x * width, p.y * height, _visibility(p)) for p in person] for person in people])


def _visibility(point: Any) -> float:
    # Where it is not set, a protocol buffer reads 0, which would mean "missing".
    is_set = point.HasField("visibility") if hasattr(point, "HasField") else point.visibility is not None
    return point.visibility if is_set else 1.0
