"""Cutting a live track into pieces of walking, and adding up their evidence."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gait_sdk.matching.evidence import Evidence, merge
from gait_sdk.matching.quality import MIN_SECONDS, Quality, assess
from gait_sdk.stream.sightings import Sighting, even_walk

if TYPE_CHECKING:
    from gait_sdk.poses.sequence import PoseSequence

PIECE_SECONDS = 2.0  # one window of the network
KEPT_SECONDS = 20.0  # of poses, for enrolment

_CARRIED_SECONDS = 1.0  # of a refused piece: a walk may have begun there
_WORTH_A_LOOK = 0.25  # seconds, at a track's end
_SLOW_CADENCE = 1.2  # below it a piece holds too few steps to tell a slow walker from slow motion, and is doubled
_MIN_STEP = 1 / 130  # frames closer together add memory and nothing else


class Piece(NamedTuple):
    quality: Quality
    sightings: list[Sighting]  # those that the gate kept
    extends: bool  # it is the piece before with a short end added, and takes its place


@dataclass(frozen=True)
class RecentWalk:
    """The poses behind an answer. Few callers ask for them, so they are joined on demand."""

    pieces: tuple[list[Sighting], ...]
    track_id: int
    estimator: str | None

    @cached_property
    def sequence(self) -> PoseSequence | None:
        return even_walk([each for piece in self.pieces for each in piece], self.track_id, self.estimator)


class Pieces:
    """One person's walking so far, in constant memory."""

    def __init__(self, track_id: int, estimator: str | None) -> None:
        self.walk = RecentWalk((), track_id, estimator)
        self.total: Evidence | None = None
        self.latest: Evidence | None = None
        self._earlier: Evidence | None = None  # the total without the latest
        self._waiting: list[Sighting] = []
        self._slow = self._wrong_pace = False  # by the latest cadence
        self._follows = False  # whether the waiting poses go on where the latest piece stops

    def add(self, sighting: Sighting) -> None:
        if not self._waiting or sighting.time - self._waiting[-1].time >= _MIN_STEP:
            self._waiting.append(sighting)

    @property
    def waiting_seconds(self) -> float:
        count = len(self._waiting)
        return (self._waiting[-1].time - self._waiting[0].time) * count / (count - 1) if count > 1 else 0.0

    def due(self, ending: bool) -> bool:
        """A piece is due when one more frame would not fit it. At the end, what is left is."""
        if not self._waiting:
            return False
        seconds = self.waiting_seconds
        if ending and not self._wrong_pace:
            return seconds >= _WORTH_A_LOOK
        return seconds * (1 + 0.5 / len(self._waiting)) >= PIECE_SECONDS * (2 if self._slow else 1)

    def cut(self, ending: bool) -> Piece | None:
        """Judge the waiting poses, which wait on until `take` or `pass_over`. None if more are needed first."""
        extends = self._follows and self.waiting_seconds < MIN_SECONDS + _WORTH_A_LOOK
        sightings = self.walk.pieces[-1] + self._waiting if extends else self._waiting
        if (sequence := even_walk(sightings, self.walk.track_id, self.walk.estimator)) is None:
            return Piece(Quality(False, "too short: seen in single frames only", 0.0), [], extends)
        quality = assess(sequence)
        if quality.cadence is not None:
            was_slow, self._slow = self._slow, quality.cadence < _SLOW_CADENCE
            if self._slow and not was_slow and not ending and self.waiting_seconds < 1.5 * PIECE_SECONDS:
                return None
            self._wrong_pace = not quality.usable
        if quality.walk is not None and len(quality.walk) < len(sequence):
            start = sightings[0].time + (quality.walk.start_frame - 0.5) / sequence.fps
            sightings = [each for each in sightings if start <= each.time <= start + quality.walk.seconds]
        return Piece(quality, sightings, extends)

    def take(self, piece: Piece, evidence: Evidence) -> None:
        if not piece.extends:
            self._earlier = self.total
        self.latest, self.total = evidence, merge([evidence] if self._earlier is None else [self._earlier, evidence])
        # A pose is a view of its frame, which would keep everyone's poses alive.
        own = [Sighting(time, pose.copy()) for time, pose in piece.sightings]
        before = self.walk.pieces[: -1 if piece.extends else None]
        self._keep([*(kept for kept in before if own[-1].time - kept[0].time <= KEPT_SECONDS), own])
        self._follows, self._waiting = own[-1].time == self._waiting[-1].time, []

    def pass_over(self, ending: bool) -> None:
        since = self._waiting[-1].time - _CARRIED_SECONDS
        self._follows, self._waiting = False, [each for each in self._waiting if each.time > since and not ending]

    def keep_latest(self) -> None:
        """Forget all but the latest piece."""
        self._earlier, self.total = None, self.latest
        self._keep([self.walk.pieces[-1]])

    def _keep(self, pieces: list[list[Sighting]]) -> None:
        self.walk = RecentWalk(tuple(pieces), self.walk.track_id, self.walk.estimator)
