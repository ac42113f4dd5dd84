"""Which detections lie near each other, for many frames at once."""

from collections.abc import Iterator

import numpy as np

MAX_NEIGHBOURS = 32  # looked at for one detection: this bounds the work in a dense crowd


class Neighbours:
    """Detections at complex `places` [N], in `frames` [N] that count from 0, sorted along one axis in each frame."""

    def __init__(self, frames: np.ndarray, places: np.ndarray) -> None:
        self._places = places
        along = max(places.real, places.imag, key=np.std)
        self._span = np.ptp(along) + 1
        self._keys = 3 * self._span * frames + along
        self._order = self._keys.argsort(kind="stable")
        self._sorted = self._keys[self._order]

    def within(self, rows: np.ndarray, reach: np.ndarray, later: int = 0) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pairs, in batches, of one of `rows` and another detection within its `reach`, `later` frames on."""
        keys, side = self._keys[rows] + 3 * self._span * later, np.minimum(reach, self._span)
        first, last = self._sorted.searchsorted(keys - side), self._sorted.searchsorted(keys + side, "right")
        if (many := last - first > MAX_NEIGHBOURS).any():
            first[many] = np.maximum(first[many], self._sorted.searchsorted(keys[many]) - MAX_NEIGHBOURS // 2)
            last = np.minimum(last, first + MAX_NEIGHBOURS)
        left = np.flatnonzero(first < last)
        while len(left):
            own, other = rows[left], self._order[first[left]]
            near = (np.abs(self._places[own] - self._places[other]) <= reach[left]) & (own != other)
            yield own[near], other[near]
            first += 1
            left = left[first[left] < last[left]]
