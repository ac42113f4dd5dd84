"""Whether a track shows enough walking to enrol or name someone, and which part of it does."""

from dataclasses import dataclass, field, replace

import numpy as np

from gait_sdk.matching.quality.stepping import RATE, STRIDE, moving_mean, stepping, track_joints, without_spikes
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import ANKLES, HIPS, KNEES, SHOULDERS

MIN_SECONDS = 1.2  # one stride, at an easy pace
MIN_FPS = 5
PAUSE = 1.0  # seconds: a shorter break does not end a walk
SURE = 0.25  # of the best confidence in the track: below it, the estimator is guessing at a hidden joint
MIN_LEG_CONFIDENCE = 0.42  # of the best, on average over knees and ankles
JUMP, SPRINT = 2.5, 10.0  # torso lengths, and torso lengths a second
MAX_TILT = np.radians(60)  # of the trunk in the picture
MIN_SEEN = 0.35  # share of a stride in which each ankle must show; from the side, the near leg hides the far one


@dataclass(frozen=True)
class Quality:
    usable: bool
    reason: str | None  # starts with "too short", "legs hidden" or "not walking"
    walking_seconds: float
    walk: PoseSequence | None = field(default=None, repr=False, compare=False)  # the part to embed, if usable


def assess(sequence: PoseSequence) -> Quality:
    """Judge a track by its longest stretch of walking. Standing before or after it is cut off."""
    sequence = _one_person(sequence)
    keypoints, fps = sequence.keypoints, sequence.fps
    seconds = int(keypoints[..., 2].any(1).sum()) / fps
    if seconds < MIN_SECONDS:
        return Quality(False, f"too short: {seconds:.2g} s, and a stride takes {MIN_SECONDS} s", 0.0)
    if fps < MIN_FPS:
        return Quality(False, f"too short: at {fps:g} fps a stride has too few frames; it needs {MIN_FPS} fps", 0.0)
    joints, confidence = track_joints(keypoints, fps, SURE)
    if _is_turned_over(joints, confidence):
        return Quality(False, "not walking: the body is not upright. Keypoints must be x, then y with y down", 0.0)
    legs_show = (moving_mean(confidence[:, ANKLES] > SURE, STRIDE) >= MIN_SEEN).all(1)
    legs_show &= moving_mean(confidence[:, KNEES.start : ANKLES.stop], STRIDE).mean(1) >= MIN_LEG_CONFIDENCE
    walking = legs_show & stepping(joints)
    start, stop = _longest_stretch(walking)
    walked = min(seconds, int(walking[start:stop].sum()) / RATE)
    if walked >= MIN_SECONDS:
        return Quality(True, None, walked, _cut(sequence, start / RATE, stop / RATE))
    if legs_show.mean() < 0.5:
        if _stays_in_place(joints):
            return Quality(False, "not walking: the body stays in one place, with its legs hidden", walked)
        return Quality(False, f"legs hidden: they are clearly seen in {legs_show.mean():.0%} of the track", walked)
    if walked >= seconds / 2:
        return Quality(False, f"too short: {walked:.1f} s of walking, and a stride takes {MIN_SECONDS} s", walked)
    return Quality(False, f"not walking: the legs take no full stride in {seconds:.1f} s", walked)


def _one_person(sequence: PoseSequence) -> PoseSequence:
    """The longest part in which the hips make no jump, as they do when a track passes from one person to another."""
    trunk = sequence.keypoints[:, np.r_[HIPS, SHOULDERS]]
    seen = np.flatnonzero(trunk[..., 2].all(1))
    if len(seen) < 3:
        return sequence
    points = trunk[seen, :, 0] + 1j * trunk[seen, :, 1]
    hips, shoulders = points[:, :2].mean(1, keepdims=True), points[:, 2:].mean(1, keepdims=True)
    reach = np.median(np.abs(hips - shoulders)) * (JUMP + SPRINT * np.diff(seen) / sequence.fps)
    cuts = np.r_[0, seen[1:][np.abs(np.diff(without_spikes(hips)[:, 0])) > reach], len(sequence)]
    longest = np.diff(cuts).argmax()
    return _frames(sequence, int(cuts[longest]), int(cuts[longest + 1]))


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
    return _frames(sequence, first, last)


def _frames(sequence: PoseSequence, first: int, last: int) -> PoseSequence:
    if last - first == len(sequence):
        return sequence
    return replace(sequence, keypoints=sequence.keypoints[first:last], start_frame=sequence.start_frame + first)


def _is_turned_over(joints: np.ndarray, confidence: np.ndarray) -> bool:
    """A model has seen no such walks, and takes them all for one person."""
    seen = (confidence[:, np.r_[HIPS, SHOULDERS]] > 0).all(1)
    down = joints[seen, HIPS].mean(1) - joints[seen, SHOULDERS].mean(1)
    return bool((down.imag < np.abs(down) * np.cos(MAX_TILT)).sum() > len(down) / 2)


def _stays_in_place(joints: np.ndarray) -> bool:
    shoulders, hips = joints[:, SHOULDERS].mean(1), joints[:, HIPS].mean(1)
    travel = np.abs(shoulders - shoulders.mean())
    return bool(np.median(travel) < 0.05 * np.median(np.abs(shoulders - hips)))
