"""What a stream tells its caller about a track."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gait_sdk.matching.scoring.matcher import Candidate
    from gait_sdk.poses.sequence import PoseSequence


@dataclass(frozen=True, eq=False)
class StreamTrack:
    """One track, as of one frame."""

    track_id: int  # the stream's own; never used twice
    estimator_id: Hashable | None  # the latest of the caller's `track_ids`
    index: int | None  # the person's place in this frame's keypoints; None once finished
    keypoints: np.ndarray = field(repr=False)  # the latest pose [17,3], in pixels
    first_seen: float
    last_seen: float
    finished: bool
    returning: bool  # back in view a moment ago; the name is withheld until their course shows that it is them
    name: str | None  # None for a stranger, and until there is an answer
    reason: str | None  # why there is no name
    candidates: tuple[Candidate, ...]
    looks: int  # answers so far
    walking_seconds: float  # behind the latest answer
    embedding: np.ndarray | None = field(repr=False)
    walk: PoseSequence | None = field(repr=False)  # what was embedded, ready for `Gallery.enroll`
