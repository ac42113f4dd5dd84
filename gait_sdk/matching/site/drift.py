"""Noticing that a camera was moved or zoomed: the people who pass it all seem to have changed size alike."""

from collections import defaultdict, deque
from collections.abc import Hashable

import numpy as np

from gait_sdk.matching.walks import Groups

SHIFTS = np.append(0, np.outer([-1, 1], np.geomspace(0.03, 0.8, 16)))[:, None]  # of the size
WINDOW = 24  # walks
# In nats. It takes three people, so that one tall visitor who passes all day is not taken for a zoom.
_EACH, _ALARM = 2.0, 5.0


class DriftMonitor:
    """Holds the latest walks' evidence in memory, for each camera."""

    def __init__(self) -> None:
        self.moved: set[Hashable] = set()
        self._recent: defaultdict[Hashable, deque[tuple[int, np.ndarray]]] = defaultdict(lambda: deque(maxlen=WINDOW))

    def add(self, camera: Hashable, walker: int, likelihoods: np.ndarray) -> None:
        """One walk's, for each of `SHIFTS`. `walker` is who it seems to be: each counts once, however often asked."""
        ratios = np.log(likelihoods[1:] / likelihoods[0])
        recent = self._recent[camera]
        recent.append((walker, ratios))
        # The usual case is settled without grouping.
        if camera not in self.moved and ratios.max() <= 0:
            return
        walkers, rows = zip(*recent, strict=True)
        if Groups(walkers).mean(np.array(rows)).clip(-_EACH, _EACH).sum(0).max() > _ALARM:
            self.moved.add(camera)
        else:
            self.moved.discard(camera)
