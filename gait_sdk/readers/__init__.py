"""Pose files in, tracks out: file → detections → tracks."""

from gait_sdk.readers.read import read_poses
from gait_sdk.readers.saved import write_poses

__all__ = ["read_poses", "write_poses"]
