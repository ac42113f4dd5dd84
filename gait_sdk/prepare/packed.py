"""Many walks end to end. A short walk costs NumPy more in calls than in arithmetic, so walks are cleaned together."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

MAX_GAP_SECONDS = 0.3  # about half a step: a straight line across more would cut out a swing of the leg
PACKED_FRAMES = 2048  # cleaned at once: enough to share NumPy's calls, few enough to stay in the cache


class Packing:
    """Where the walks lie in an array [F, 17, 3]: walk i has `lengths[i]` frames from `starts[i]` on."""

    def __init__(self, lengths: Sequence[int], rates: Sequence[float]) -> None:
        self.lengths = np.array(lengths)
        stops = self.lengths.cumsum()
        self.starts = stops - self.lengths
        longest = [max(1, int(MAX_GAP_SECONDS * fps)) for fps in rates]
        # [3, F]: for each frame, those of its walk before and after it, and the longest gap to fill.
        self.limits = np.array([-self.starts, stops - 1, longest]).repeat(self.lengths, axis=1)
        self.limits[:2] += np.arange(stops[-1]) * np.array([[1], [-1]])

    def best(self, values: np.ndarray) -> np.ndarray:
        """[..., F] with each value replaced by the largest of its walk."""
        largest = np.maximum.reduceat(values, self.starts, axis=-1)
        return largest if len(self.starts) == 1 else largest.repeat(self.lengths, axis=-1)


_recent = lru_cache(256)(Packing)


def packing(lengths: Sequence[int], rates: Sequence[float]) -> Packing:
    """Callers send the same lengths again and again."""
    return (_recent if sum(lengths) <= PACKED_FRAMES else Packing)(tuple(lengths), tuple(rates))
