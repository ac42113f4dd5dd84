"""Pose estimators' results in memory → `PoseFrame`s. None of those libraries is imported."""

from gait_sdk.adapters.frame import PoseFrame, to_tracks
from gait_sdk.adapters.mediapipe import from_mediapipe
from gait_sdk.adapters.mmpose import from_mmpose
from gait_sdk.adapters.rtmlib import from_rtmlib
from gait_sdk.adapters.supervision import from_supervision
from gait_sdk.adapters.ultralytics import from_ultralytics

__all__ = [
    "PoseFrame",
    "from_mediapipe",
    "from_mmpose",
    "from_rtmlib",
    "from_supervision",
    "from_ultralytics",
    "to_tracks",
]
