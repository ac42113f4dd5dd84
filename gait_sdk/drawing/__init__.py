"""Skeletons and names drawn on a picture, or on a whole video. It needs the `video` or the `mediapipe` extra."""

from gait_sdk.video.sources import check_extra

check_extra()

from gait_sdk.drawing.named_video import draw_video  # noqa: E402
from gait_sdk.drawing.overlay import draw_people  # noqa: E402

__all__ = ["draw_people", "draw_video"]
