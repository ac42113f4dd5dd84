"""What a gallery answers. A result is true when the answer is yes, so `if gallery.verify(...)` means what it says."""

from dataclasses import dataclass

from gait_sdk.matching.matcher import Candidate


@dataclass(frozen=True)
class Identification:
    name: str | None  # None for a stranger, and for a walk that the quality gate refuses
    candidates: tuple[Candidate, ...] = ()  # the closest people, best first, whether or not one is named
    reason: str | None = None  # why no one is named
    threshold: float | None = None  # the score that a name needs; None where nothing was compared

    def __bool__(self) -> bool:
        return self.name is not None


@dataclass(frozen=True)
class Verification:
    accepted: bool
    score: float | None = None  # None where nothing was compared
    reason: str | None = None  # why the claim is not accepted
    threshold: float | None = None
    rate: float | None = None  # the share of impostors that the threshold aims to let through

    def __bool__(self) -> bool:
        return self.accepted


@dataclass(frozen=True)
class Person:
    name: str
    walks: int
    cameras: tuple[str, ...]
