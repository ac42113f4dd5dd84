"""Looking at the tracks that are due: a share of them in each frame, in one batch."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gait_sdk.inference.embedding import WalkError
from gait_sdk.matching.evidence import observe

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.sdk import GaitSDK
    from gait_sdk.stream.pieces import Piece
    from gait_sdk.stream.walker import Walker

ROUND_SECONDS = 1.4  # in which everyone in view can have a look. A track needs one every 2 s, and one at its end
_REFUSAL = 0.25  # the work of a piece that the gate refuses, in looks


@dataclass
class Looks:
    sdk: GaitSDK
    gallery: Gallery | None
    camera: str | None
    k: int
    _fraction: float = 0.0  # of a look, left from the last frame

    def run(self, walkers: Collection[Walker], time: float, elapsed: float) -> None:
        """`elapsed` seconds have passed since the last call. Ended tracks go first, then those that waited longest."""
        due = sorted((w for w in walkers if w.is_due(time)), key=lambda w: (not w.ended, w.looked_at))
        if not due:
            return
        people = max(len(due), sum(walker.track.motion.time == time for walker in walkers))
        allowance, self._fraction = divmod(max(1, self._fraction + people * min(elapsed / ROUND_SECONDS, 1)), 1)
        chosen, batch = [], []
        for walker in due:
            if allowance <= 0:
                break
            chosen.append(walker)
            walker.looked_at = time
            if not walker.pieces.due(walker.is_ending(time)):  # only the gallery is left to ask
                allowance -= 1
            elif (piece := walker.pieces.cut(walker.is_ending(time))) is None:
                allowance -= _REFUSAL
            elif piece.quality.usable:
                allowance -= 1
                batch.append((walker, piece))
            else:
                allowance -= _REFUSAL
                walker.pass_over(piece.quality.reason, time)
        self._embed(batch, time)
        for walker in chosen:
            if walker.unanswered:
                walker.ask(self.gallery, self.k)

    def _embed(self, batch: list[tuple[Walker, Piece]], time: float) -> None:
        while batch:
            try:
                found = observe(self.sdk, [piece.quality for _, piece in batch], [self.camera] * len(batch))
            except WalkError as error:
                batch.pop(error.index)[0].pass_over(error.reason, time)
                continue
            for (walker, piece), evidence in zip(batch, found, strict=True):
                walker.take(piece, evidence)
            return
