"""When to look at a track, and what the looks have found.

Every look is another chance to name a stranger. So a track gets a fixed number of them, however long it lasts and
however often its state is read, and the gallery shares its stranger rate among that number.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from gait_sdk.matching.quality import Quality, assess
from gait_sdk.stream.history import History

if TYPE_CHECKING:
    from gait_sdk.matching.scoring.matcher import Candidate
    from gait_sdk.poses.sequence import PoseSequence

# Seconds of walking. A track that ends before the last of these spends that look on its end.
LOOK_AT = (2.0, 4.0, 8.0, 16.0)

_HISTORY_SECONDS = 20.0
_CHECK_EVERY = (0.25, _HISTORY_SECONDS - LOOK_AT[-1])  # least and most seconds
_WORTH_A_LOOK = 0.25  # more seconds of walking
_WAITING = f"too short: waiting for {LOOK_AT[0]:g} s of walking"
_REMOVED = "no match: the person was removed from the gallery"


@dataclass(frozen=True)
class Answer:
    name: str | None = None
    reason: str | None = None
    candidates: tuple[Candidate, ...] = ()
    embedding: np.ndarray | None = None
    walk: PoseSequence | None = None


class Walker:
    def __init__(self, started: float) -> None:
        self.history = History(_HISTORY_SECONDS)
        self.answer = Answer(reason=_WAITING)
        self.looks = 0
        self.judged_seconds = 0.0
        self._best = Quality(False, None, 0.0)  # the longest walk so far, which may have left the history
        self._next_check = started + LOOK_AT[0]

    @property
    def settled(self) -> bool:
        """Whether the answer is final."""
        return self.judged_seconds >= LOOK_AT[-1]

    def walk_to_judge(self, time: float, ending: bool) -> PoseSequence | None:
        """The walk to look at now, if a look is due. It stays due until `record` or `pass_over`."""
        if self.settled:
            return None
        needed = next(seconds for seconds in LOOK_AT if seconds > self.judged_seconds)
        if ending or time >= self._next_check:
            # Walking adds up no faster than time passes, so checking sooner would find too little.
            lacking = needed - self._check()
            self._next_check = time + min(max(lacking, _CHECK_EVERY[0]), _CHECK_EVERY[1])
        due = self._best.walking_seconds >= (self.judged_seconds + _WORTH_A_LOOK if ending else needed)
        return self._best.walk if due else None

    def record(self, answer: Answer) -> None:
        self.answer = answer
        self.looks += 1
        self.judged_seconds = self._best.walking_seconds
        if self.settled:
            self.history.clear()

    def forget(self, names: set[str]) -> None:
        kept = tuple(candidate for candidate in self.answer.candidates if candidate.name not in names)
        self.answer = replace(self.answer, candidates=kept)
        if self.answer.name in names:
            self.answer = replace(self.answer, name=None, reason=_REMOVED)

    def pass_over(self, reason: str) -> None:
        """Give up on a walk that the model cannot use, without spending a look."""
        self._best = Quality(False, None, 0.0)
        self._explain(reason)

    def _check(self) -> float:
        sequence = self.history.sequence()
        if sequence is None:
            self._explain("too short: seen in single frames only")
            return 0.0
        quality = assess(sequence)
        if quality.usable and quality.walking_seconds > self._best.walking_seconds:
            self._best = quality
        self._explain(quality.reason or _WAITING)
        return quality.walking_seconds

    def _explain(self, reason: str) -> None:
        if not self.looks:
            self.answer = Answer(reason=reason)
