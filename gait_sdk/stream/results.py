"""What a stream tells its caller about a track."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from gait_sdk.jsonable import Jsonable

if TYPE_CHECKING:
    from gait_sdk.matching.scoring.matcher import Candidate
    from gait_sdk.poses.sequence import PoseSequence
    from gait_sdk.stream.pieces import RecentWalk


@dataclass(frozen=True, eq=False)
class StreamTrack(Jsonable):
    """One track, as of one frame."""

    track_id: int  # the stream's own; never used twice
    estimator_id: Hashable | None  # the latest of the caller's `track_ids`
    index: int | None  # the person's place in this frame's keypoints; None once finished
    keypoints: np.ndarray = field(repr=False)  # the latest pose [17,3], in pixels
    first_seen: float
    last_seen: float
    finished: bool
    returning: bool  # back in view a moment ago, and on trial: unless they keep their course, a new track begins
    name: str | None  # None for a stranger, and until there is an answer
    reason: str | None  # why there is no name
    candidates: tuple[Candidate, ...]
    looks: int  # answers so far
    walking_seconds: float  # behind the latest answer
    embedding: np.ndarray | None = field(repr=False)
    _walk: RecentWalk | None = field(repr=False, metadata={"json": False})

    @property
    def walk(self) -> PoseSequence | None:
        """The last 20 s of the walking behind the answer, ready for `Gallery.enroll`."""
        return None if self._walk is None else self._walk.sequence
