"""The quality gate: whether a track shows enough walking to enrol or name someone."""

from gait_sdk.matching.quality.gate import MIN_FPS, MIN_SECONDS, Quality, assess
from gait_sdk.matching.quality.stepping import SURE

__all__ = ["MIN_FPS", "MIN_SECONDS", "SURE", "Quality", "assess"]
