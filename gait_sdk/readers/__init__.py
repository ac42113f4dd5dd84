"""Pose files in, tracks out: file → rows of named values → detections → tracks."""

from gait_sdk.readers.read import read_poses

__all__ = ["read_poses"]
