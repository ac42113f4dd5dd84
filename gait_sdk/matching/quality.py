"""Whether a track shows enough walking to enrol or name someone, and which part of it does."""

from dataclasses import dataclass, field, replace

import numpy as np

from gait_sdk.matching.stepping import RATE, STRIDE, moving_mean, stepping, track_joints
from gait_sdk.poses.sequence import PoseSequence

MIN_SECONDS = 1.2  # one stride, at an easy pace
PAUSE = 1.0  # seconds: a shorter break does not end a walk
SURE = 0.25  # estimators guess hidden joints, at a confidence below this
MIN_SEEN = 0.35  # share of a stride in which each ankle must show; from the side, the near leg hides the far one
ANKLES, HIPS, SHOULDERS = [15, 16], [11, 12], [5, 6]


@dataclass(frozen=True)
class Quality:
    usable: bool
    reason: str | None  # starts with "too short", "legs hidden" or "not walking"
    walking_seconds: float
    walk: PoseSequence | None = field(default=None, repr=False, compare=False)  # the part to embed, if usable


def assess(sequence: PoseSequence) -> Quality:
    """Judge a track by its longest stretch of walking. Standing before or after it is cut off."""
    keypoints, fps = sequence.keypoints, sequence.fps
    seconds = np.count_nonzero(keypoints[..., 2].any(1)) / fps
    if seconds < MIN_SECONDS:
        return Quality(False, f"too short: {seconds:.1f} s, and a stride takes {MIN_SECONDS} s", 0.0)
    joints, seen = track_joints(keypoints, fps, SURE)
    legs_show = (moving_mean(seen[:, ANKLES], STRIDE) >= MIN_SEEN).all(1)
    walking = legs_show & stepping(joints)
    start, stop = _longest_stretch(walking)
    walked = min(seconds, int(walking[start:stop].sum()) / RATE)
    if walked >= MIN_SECONDS:
        return Quality(True, None, walked, _cut(sequence, start / RATE, stop / RATE))
    if legs_show.mean() < 0.5:
        if _stays_in_place(joints):
            return Quality(False, "not walking: the body stays in one place, with its legs hidden", walked)
        return Quality(False, f"legs hidden: both ankles show in {legs_show.mean():.0%} of the track", walked)
    if walked >= seconds / 2:
        return Quality(False, f"too short: {walked:.1f} s of walking, and a stride takes {MIN_SECONDS} s", walked)
    return Quality(False, f"not walking: the legs take no full stride in {seconds:.1f} s", walked)


def _longest_stretch(walking: np.ndarray) -> tuple[int, int]:
    frames = np.flatnonzero(walking)
    if not len(frames):
        return 0, 0
    longest = max(np.split(frames, np.flatnonzero(np.diff(frames) > PAUSE * RATE) + 1), key=len)
    return int(longest[0]), int(longest[-1]) + 1


def _cut(sequence: PoseSequence, start: float, stop: float) -> PoseSequence:
    """The frames from `start` to `stop` seconds. An end that is no longer than a pause stays on."""
    frames, fps = len(sequence.keypoints), sequence.fps
    first = round(start * fps) if start > PAUSE else 0
    last = round(stop * fps) if frames / fps - stop > PAUSE else frames
    if last - first == frames:
        return sequence
    return replace(sequence, keypoints=sequence.keypoints[first:last], start_frame=sequence.start_frame + first)


def _stays_in_place(joints: np.ndarray) -> bool:
    shoulders, hips = joints[:, SHOULDERS].mean(1), joints[:, HIPS].mean(1)
    travel = np.abs(shoulders - shoulders.mean())
    return bool(np.median(travel) < 0.05 * np.median(np.abs(shoulders - hips)))
