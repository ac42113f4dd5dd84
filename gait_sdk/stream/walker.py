"""What a stream knows of one track's person, and when it stops trusting that."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gait_sdk.stream.naming import CHANGED, Naming
from gait_sdk.stream.pieces import PIECE_SECONDS, Piece, Pieces, RecentWalk

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.matching.evidence import Evidence
    from gait_sdk.matching.scoring.matcher import Candidate
    from gait_sdk.stream.sightings import Sighting
    from gait_sdk.tracking.track import Track

_GLIMPSE = 0.5  # seconds: a track that ends this soon after a doubt keeps its answer from before
_GONE = 0.7  # seconds unseen, after which the rest of its walking gets a look
_REMOVED = "no match: the person was removed from the gallery"


@dataclass(frozen=True)
class Answer:
    name: str | None = None
    reason: str | None = None
    candidates: tuple[Candidate, ...] = ()
    seconds: float = 0.0
    embedding: np.ndarray | None = None
    walk: RecentWalk | None = None


_WAITING = Answer(reason=f"too short: waiting for {PIECE_SECONDS:g} s of walking")
_DOUBTED = Answer(reason=f"too short: waiting for {PIECE_SECONDS:g} s of walking since an absence or a crossing")


class _Doubt(NamedTuple):
    """An absence or a crossing, and the poses after it. They replace all before, unless the track ends at once."""

    since: float
    pieces: Pieces


class Walker:
    def __init__(self, track: Track[Sighting], estimator: str | None) -> None:
        self.track, self.pieces = track, Pieces(track.number, estimator)
        self.answer = _WAITING
        self.looks = 0
        self.looked_at = track.started
        self.unanswered = False  # has evidence that the gallery has not been asked about
        self.ended = False
        self._naming = Naming()
        self._doubted = -math.inf
        self._doubt: _Doubt | None = None

    def catch_up(self) -> None:
        """Take the track's new poses. Those still on trial may be someone else's, so no answer rests on them."""
        track = self.track
        if track.doubted > self._doubted:
            self._doubted = track.doubted
            since = track.doubted if self._doubt is None else self._doubt.since
            self._doubt = _Doubt(since, Pieces(track.number, self.pieces.walk.estimator))
        doubt = self._doubt
        for sighting in track.take_settled():
            if sighting.time >= self._doubted:
                (self.pieces if doubt is None else doubt.pieces).add(sighting)
            elif doubt is not None and sighting.time < doubt.since:
                self.pieces.add(sighting)
        if doubt is not None and track.motion.time - doubt.since > _GLIMPSE:
            self.answer, self.pieces, self.unanswered, self._doubt = _DOUBTED, doubt.pieces, False, None

    def end(self) -> None:
        """A track without a name is asked about once more, at what is left of its rate."""
        self.catch_up()
        self.ended = True
        self.unanswered |= self.answer.name is None and bool(self.answer.candidates)

    def take(self, piece: Piece, evidence: Evidence) -> None:
        self.pieces.take(piece, evidence)
        self.looks, self.unanswered = self.looks + 1, True

    def reported(self, finished: bool) -> Answer:
        return self.answer if finished or self._doubt is None else _DOUBTED

    def is_ending(self, time: float) -> bool:
        return self.ended or time - self.track.motion.time > _GONE

    def is_due(self, time: float) -> bool:
        return self.unanswered or self.pieces.due(self.is_ending(time))

    def pass_over(self, reason: str | None, time: float) -> None:
        """Give up on a piece, without spending a look. The scrap at a track's end does not explain the whole."""
        ending = self.is_ending(time)
        self.pieces.pass_over(ending)
        is_scrap = ending and str(reason).startswith("too short") and self.answer is not _WAITING
        if self.answer.walk is None and not is_scrap:
            self.answer = Answer(reason=reason)

    def ask(self, gallery: Gallery | None, k: int) -> None:
        pieces, answer = self.pieces, Answer(reason="no gallery")
        assert pieces.total and pieces.latest
        if gallery is not None:
            found = self._naming.ask(gallery, pieces.total, pieces.latest, self.answer.name, k, self.ended)
            answer = Answer(found.name, found.reason, tuple(found.candidates))
            if found.reason == CHANGED:
                pieces.keep_latest()
        self.answer = replace(answer, seconds=pieces.total.seconds, embedding=pieces.total.embedding, walk=pieces.walk)
        self.unanswered = False

    def forget(self, names: set[str]) -> None:
        kept = tuple(candidate for candidate in self.answer.candidates if candidate.name not in names)
        self.answer = replace(self.answer, candidates=kept)
        if self.answer.name in names:
            self.answer = replace(self.answer, name=None, reason=_REMOVED)
