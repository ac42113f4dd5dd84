"""Whether a track shows enough walking to enrol or name someone."""

from dataclasses import dataclass

from gait_sdk.poses.sequence import PoseSequence

MIN_SECONDS = 1.0


@dataclass(frozen=True)
class Quality:
    usable: bool
    reason: str | None
    walking_seconds: float


def assess(sequence: PoseSequence) -> Quality:
    seconds = len(sequence.keypoints) / sequence.fps
    return Quality(seconds >= MIN_SECONDS, None if seconds >= MIN_SECONDS else "too short", seconds)
