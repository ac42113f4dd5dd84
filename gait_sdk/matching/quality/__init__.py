"""The quality gate: whether a track shows enough walking to enrol or name someone."""

from gait_sdk.matching.quality.gate import MIN_FPS, MIN_SECONDS, SURE, Quality, assess

__all__ = ["MIN_FPS", "MIN_SECONDS", "SURE", "Quality", "assess"]
