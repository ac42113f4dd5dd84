"""Take the people whom a gallery has erased out of the answers that live tracks hold."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.stream.walker import Walker

ASK_EVERY = 0.5  # seconds: other processes' removals show only in the database


class Removals:
    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._asked = 0.0
        self._removals = gallery.removals
        self._mark: int | None = None

    def apply(self, walkers: Collection[Walker], time: float, ending: bool) -> None:
        """A track's last answer is never corrected, so the gallery is always asked where one is `ending`."""
        removals = self._gallery.removals
        if not ending and removals == self._removals and 0 <= time - self._asked < ASK_EVERY:
            return
        if names := {candidate.name for walker in walkers for candidate in walker.answer.candidates}:
            gone, self._mark = self._gallery.removed_among(names, self._mark)
            for walker in walkers if gone else ():
                walker.forget(gone)
        self._asked, self._removals = time, removals
