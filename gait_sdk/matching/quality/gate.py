"""Whether a track shows enough walking to enrol or name someone, and which part of it does."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from gait_sdk.matching.quality.cadence import CADENCES, rhythm
from gait_sdk.matching.quality.filters import RATE, without_spikes
from gait_sdk.matching.quality.stepping import Movement, movement
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import ANKLES, HIPS, SHOULDERS
from gait_sdk.prepare.edges import pinned_joints

MIN_SECONDS = 1.2  # one stride, at an easy pace
MIN_FPS = 4
PAUSE = 1.0  # seconds: a shorter break does not end a walk
JUMP, SPRINT = 2.5, 10.0  # torso lengths, and torso lengths a second
MAX_TILT = np.radians(60)  # of the trunk in the picture

_FPS_TOLERANCE = 0.95  # a camera's real rate is a little under its nominal one
_PLAIN_RHYTHM, _PLAIN_STEPS = 0.35, 0.03  # clarity, and the ankles' spread in heights


@dataclass(frozen=True)
class Quality:
    usable: bool
    reason: str | None  # starts with "too short", "legs hidden" or "not walking"
    walking_seconds: float
    walk: PoseSequence | None = field(default=None, repr=False, compare=False)  # the part to embed, if usable
    cadence: float | None = None  # steps a second, where there are steps


def assess(sequence: PoseSequence) -> Quality:
    """Judge a track by its longest stretch of walking. Standing before or after it is cut off."""
    if (pinned := pinned_joints(sequence.keypoints)) is not None:
        sequence = replace(sequence, keypoints=sequence.keypoints * ~pinned[..., None])
    return _assess(sequence, may_jump=True)


def _assess(sequence: PoseSequence, may_jump: bool) -> Quality:
    keypoints, fps = sequence.keypoints, sequence.fps
    seconds = int(np.count_nonzero(keypoints[..., 2].dot(np.ones(17, np.float32)))) / fps
    if seconds < MIN_SECONDS:
        return Quality(False, f"too short: {seconds:.2g} s, and a stride takes {MIN_SECONDS} s", 0.0)
    if fps < _FPS_TOLERANCE * MIN_FPS:
        return Quality(False, f"too short: at {fps:.3g} fps a stride has too few frames; it needs {MIN_FPS} fps", 0.0)
    if not (np.count_nonzero(keypoints[:, SHOULDERS, 2]) and np.count_nonzero(keypoints[:, HIPS, 2])):
        return Quality(False, "legs hidden: the hips or the shoulders, which they are measured by, are never seen", 0.0)
    body = movement(keypoints, fps)
    torso = np.abs(body.spine)
    fast = np.abs(body.hips[1:] - body.hips[:-1]) > SPRINT / RATE * torso[1:]
    if may_jump and np.count_nonzero(fast) and (part := _one_person(sequence)) is not sequence:
        return _assess(part, may_jump=False)
    # A model has seen no such walks, and takes them all for one person.
    if 2 * np.count_nonzero(body.spine.imag < np.cos(MAX_TILT) * torso) > len(torso):
        return Quality(False, "not walking: the body is not upright. Keypoints must be x, then y with y down", 0.0)

    start, stop, frames = _longest_stretch(body.legs_show & body.upright & body.stepping)
    walked = min(seconds, frames / RATE)
    if walked < MIN_SECONDS:
        return _refusal(body, fps, seconds, walked)
    cadence = rhythm(body.ankles[start:stop]).cadence
    if not CADENCES[0] <= cadence <= CADENCES[1]:
        return _wrong_cadence(cadence, fps)
    return Quality(True, None, walked, _cut(sequence, start / RATE, stop / RATE), cadence)


def _refusal(body: Movement, fps: float, seconds: float, walked: float) -> Quality:
    if (shown := body.legs_show.mean()) < 0.5:
        shoulders = body.hips - body.spine
        if np.median(np.abs(shoulders - shoulders.mean())) < 0.05 * np.median(np.abs(body.spine)):
            return Quality(False, "not walking: the body stays in one place, with its legs hidden", walked)
        return Quality(False, f"legs hidden: they are clearly seen in {shown:.0%} of the track", walked)
    if body.upright.mean() < 0.5:
        return Quality(False, "not walking: both legs stay bent, as in crouching, sitting or cycling", walked)
    ankles = body.ankles[slice(*_longest_stretch(body.legs_show)[:2])]
    cadence, clarity = rhythm(ankles)
    if not CADENCES[0] <= cadence <= CADENCES[1] and clarity > _PLAIN_RHYTHM and ankles[:, 1].std() > _PLAIN_STEPS:
        return _wrong_cadence(cadence, fps)
    if walked >= seconds / 2:
        return Quality(False, f"too short: {walked:.1f} s of walking, and a stride takes {MIN_SECONDS} s", walked)
    return Quality(False, f"not walking: the legs take no full stride in {seconds:.1f} s", walked)


def _wrong_cadence(cadence: float, fps: float) -> Quality:
    reason = (
        f"not walking: the cadence is {cadence:.2g} steps a second, and people take {CADENCES[0]} to {CADENCES[1]}. "
        f"Is fps really {fps:.4g}?"
    )
    return Quality(False, reason, 0.0, cadence=cadence)


def _one_person(sequence: PoseSequence) -> PoseSequence:
    """The longest part in which the hips make no jump, as they do when a track passes from one person to another."""
    trunk = sequence.keypoints[:, np.r_[HIPS, SHOULDERS]]
    seen = np.flatnonzero(trunk[..., 2].all(1))
    if len(seen) < 3:
        return sequence
    points = trunk[seen, :, 0] + 1j * trunk[seen, :, 1].astype(float)
    hips, shoulders = points[:, :2].mean(1, keepdims=True), points[:, 2:].mean(1, keepdims=True)
    reach = np.median(np.abs(hips - shoulders)) * (JUMP + SPRINT * np.diff(seen) / sequence.fps)
    cuts = np.r_[0, seen[1:][np.abs(np.diff(without_spikes(hips)[:, 0])) > reach], len(sequence)]
    longest = np.diff(cuts).argmax()
    return _frames(sequence, int(cuts[longest]), int(cuts[longest + 1]))


def _longest_stretch(walking: np.ndarray) -> tuple[int, int, int]:
    """Its start and stop, and how many of its frames show walking."""
    frames = walking.nonzero()[0]
    if len(frames) in (0, len(walking)):
        return 0, len(frames), len(frames)
    edges = [0, *((frames[1:] - frames[:-1] > PAUSE * RATE).nonzero()[0] + 1).tolist(), len(frames)]
    first, last = max(pairwise(edges), key=lambda run: run[1] - run[0])
    return int(frames[first]), int(frames[last - 1]) + 1, last - first


def _cut(sequence: PoseSequence, start: float, stop: float) -> PoseSequence:
    """The frames from `start` to `stop` seconds. An end no longer than a pause stays on, while it shows a foot."""
    frames, fps = len(sequence), sequence.fps
    first = round(start * fps) if start > PAUSE else 0
    last = round(stop * fps) if frames / fps - stop > PAUSE else frames
    feet = sequence.keypoints[first:last, ANKLES, 2].nonzero()[0]
    return _frames(sequence, first + int(feet[0]), first + int(feet[-1]) + 1)


def _frames(sequence: PoseSequence, first: int, last: int) -> PoseSequence:
    if last - first == len(sequence):
        return sequence
    return replace(sequence, keypoints=sequence.keypoints[first:last], start_frame=sequence.start_frame + first)
