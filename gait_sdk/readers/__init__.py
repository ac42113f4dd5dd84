"""Pose files in, tracks out: file → detections → tracks."""

from gait_sdk.readers.read import read_poses
from gait_sdk.readers.write import write_poses

__all__ = ["read_poses", "write_poses"]
