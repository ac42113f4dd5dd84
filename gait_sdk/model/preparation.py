"""The settings that turn a walk into a network's input. Training and the runtime read the same ones."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preparation:
    """A network takes clips [N, window, 17, 3] at `fps`: x and y in pixels, and a confidence.

    A walk shorter than a window is padded at its end with copies of its last pose, at confidence 0.
    Every joint of every real frame has a confidence above 0.
    """

    fps: float = 30.0
    window: int = 60
    min_confidence: float = 0.0  # a joint at or below this counts as missing
    edge_confidence: float = 0.4  # a frame is junk if its torso or legs are less sure than this share of the best
