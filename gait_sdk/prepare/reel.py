"""Many walks end to end. A short walk costs NumPy more in calls than in arithmetic, so walks are cleaned together."""

from collections.abc import Sequence

import numpy as np

from gait_sdk.poses.sequence import PoseSequence


class Reel:
    """`poses` [F, 17, 3] is a copy, which cleaning changes. Walk i has the frames `starts[i]` to `stops[i]`."""

    def __init__(self, walks: Sequence[PoseSequence]) -> None:
        self.poses = np.concatenate([walk.keypoints for walk in walks])
        self.fps = np.array([walk.fps for walk in walks])
        self.lengths = np.array([len(walk) for walk in walks])
        self.stops = self.lengths.cumsum()
        self.starts = self.stops - self.lengths

    def walk_of(self, frames: np.ndarray) -> np.ndarray:
        return self.stops.searchsorted(frames, side="right")

    def best(self, values: np.ndarray) -> np.ndarray:
        """[..., F] with each value replaced by the largest of its walk."""
        return np.maximum.reduceat(values, self.starts, axis=-1).repeat(self.lengths, axis=-1)
