"""Naming people live: frames → tracks → a few looks at each track's walk."""

from gait_sdk.stream.frames import FrameError
from gait_sdk.stream.results import StreamTrack
from gait_sdk.stream.stream import GaitStream

__all__ = ["FrameError", "GaitStream", "StreamTrack"]
