"""Detections → one track per person. `split_tracks` serves files, and `Tracker` one frame at a time."""

from gait_sdk.tracking.split import split_tracks
from gait_sdk.tracking.tracker import Tracker

__all__ = ["Tracker", "split_tracks"]
