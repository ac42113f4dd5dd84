"""What a gallery answers. A result is true when the answer is yes, so `if gallery.verify(...)` means what it says."""

from dataclasses import dataclass, field
from datetime import datetime

from gait_sdk.jsonable import Jsonable
from gait_sdk.matching.scoring.matcher import Candidate
from gait_sdk.poses.sequence import PoseSequence


@dataclass(frozen=True)
class Identification(Jsonable):
    name: str | None  # None for a stranger, and for a walk that the quality gate refuses
    candidates: tuple[Candidate, ...] = ()  # the closest people, best first, whether or not one is named
    reason: str | None = None  # why no one is named
    threshold: float | None = None  # the score that a name needs; None where nothing was compared

    def __bool__(self) -> bool:
        return self.name is not None


@dataclass(frozen=True)
class Verification(Jsonable):
    accepted: bool
    score: float | None = None  # None where nothing was compared
    reason: str | None = None  # why the claim is not accepted
    threshold: float | None = None
    rate: float | None = None  # the share of impostors that the threshold aims to let through

    def __bool__(self) -> bool:
        return self.accepted


@dataclass(frozen=True)
class Person(Jsonable):
    name: str
    walks: int
    cameras: tuple[str, ...]


@dataclass(frozen=True)
class EnrolledWalk(Jsonable):
    """A walk as a gallery keeps it. Format 1 kept no origin, so its walks have None from `source` to `enrolled`."""

    id: int
    name: str
    camera: str | None
    source: str | None  # the file or stream that it was read from
    estimator: str | None
    start_frame: int | None  # where the walking starts in the source
    start_seconds: float | None
    enrolled: datetime | None  # in UTC
    seconds: float
    sequence: PoseSequence = field(repr=False, compare=False, metadata={"json": False})
