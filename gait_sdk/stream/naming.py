"""Naming one track again and again, at the gallery's stranger rate for the whole track.

Each look that could give a name is another chance for a stranger. The nth gets 3 / ((n + 2)(n + 3)) of the rate, which
sums to all of it over a track without end. The last gets all that is left. Keeping or withdrawing a name costs nothing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gait_sdk.gallery.results import Identification

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.matching.evidence import Evidence

CHANGED = "no match: the latest steps are unlike the earlier ones"

# A CUSUM test on each piece's own log-likelihood ratio notices that someone else has taken the track over.
_EXPECTED_SCORE, _MAX_SHORTFALL = 1.0, 3.0
_RANKS = 50  # a person who is not among this many best for a piece is not its walker


class Naming:
    def __init__(self) -> None:
        self._chances = 0
        self._earned_at = 0.0  # the `looks` at which the present name was given
        self._shortfall = 0.0

    def ask(
        self, gallery: Gallery, total: Evidence, latest: Evidence, name: str | None, k: int, last: bool
    ) -> Identification:
        """The answer for a track that has `name` so far. If the gallery fails, nothing changes."""
        chances, looks, shortfall = self._chances, self._earned_at, self._shortfall
        found = None if name is None else gallery.identify(total, k=k, looks=looks)
        if found is None or found.name not in (name, None):
            chances, shortfall = chances + 1, 0.0
            looks = (chances + 2) * (1 if last else chances + 3) / 3
            found = gallery.identify(total, k=k, looks=looks)
        if found.name is not None and latest is not total:
            alone = gallery.identify(latest, k=_RANKS, looks=looks)
            score = next((each.score for each in alone.candidates if each.name == found.name), -_MAX_SHORTFALL)
            shortfall = max(0.0, shortfall + _EXPECTED_SCORE - score)
            if shortfall > _MAX_SHORTFALL or alone.name not in (found.name, None):
                found = Identification(None, alone.candidates[:k], CHANGED)
        self._chances, self._earned_at, self._shortfall = chances, looks, shortfall
        return found
