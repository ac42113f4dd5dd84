"""A video file → its tracks, at an even frame rate."""

import math
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.logs import get_logger
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.readers.contents import MAX_POSES, Contents, Detections
from gait_sdk.tracking import split_tracks
from gait_sdk.video.decoding import Frame, Video
from gait_sdk.video.estimators import Estimator, estimate, open_estimator
from gait_sdk.video.skipping import IDLE_SECONDS, MotionGate

MAX_FPS = 45  # the model sees 30 frames a second, so of 50 or 60 every second one is enough
NOBODY = np.empty((0, 17, 3), np.float32)
_MAX_STEP = 0.25  # seconds between frames; beyond it, no pose between them can be told
_JITTER = 0.1  # of a frame

_log = get_logger(__name__)


def extract(path: Path, estimator: str | Estimator | None, progress: Callable[[int, int], None] | None) -> Contents:
    """`progress` gets the seconds of video done, and their total."""
    clock, seconds, values = array("d"), array("d"), bytearray()
    with Video.open(path) as video, open_estimator(estimator) as model:
        total = math.ceil(video.seconds)
        try:
            for time, people in find_people(video, model):
                clock.append(time)
                seconds.extend([time] * len(people))
                values += people.tobytes()
                if len(seconds) > MAX_POSES:
                    raise InputError(f"too large: more than {MAX_POSES:,} poses. Split the recording")
                if progress and time < total:
                    progress(int(time), total)
        finally:
            if progress:
                progress(total, total)
    if not seconds:
        cause = video.damage or "is anyone in view, upright and large enough?"
        raise InputError(f"{model.name} found no person in {video.reached:.1f} s of video: {cause}")
    if video.damage:
        _log.warning("%s: %s. The rest was read", path, video.damage)
    keypoints = np.frombuffer(values, np.float32).reshape(-1, 17, 3)
    tracks = sorted(_track(np.asarray(clock), np.asarray(seconds), keypoints, video.fps), key=lambda t: t.start_frame)
    found = [Detections.of_track(t.keypoints, t.fps, number, t.start_frame) for number, t in enumerate(tracks)]
    return Contents(f"video, through {model.name}", [replace(track, estimator=model.name) for track in found], 17)


def find_people(frames: Iterable[Frame], estimator: Estimator) -> Iterator[tuple[float, np.ndarray]]:
    """Each frame's time and poses [people,17,3], in order.

    Skipped frames are held for a second. If a look then finds someone, they are estimated after all, so that a walk
    starts where it would have without the gate.
    """
    gate, held = MotionGate(), deque[Frame]()

    def look(frame: Frame) -> Iterator[tuple[float, np.ndarray]]:
        people = estimate(estimator, frame.picture())
        gate.record(frame, occupied=bool(len(people)))
        while held:
            skipped = held.popleft()
            missed = len(people) and gate.has_changed(skipped)
            yield skipped.time, estimate(estimator, skipped.picture()) if missed else NOBODY
        yield frame.time, people

    for frame in _thinned(frames):
        if gate.wants(frame):
            yield from look(frame)
        else:
            held.append(frame)
            if frame.time - held[0].time > IDLE_SECONDS:
                yield held.popleft().time, NOBODY
    if held:
        yield from look(held.pop())


def _thinned(frames: Iterable[Frame]) -> Iterator[Frame]:
    last = -math.inf
    for frame in frames:
        if frame.time - last >= 1 / MAX_FPS:
            last = frame.time
            yield frame


def _track(clock: np.ndarray, seconds: np.ndarray, keypoints: np.ndarray, nominal: float) -> list[PoseSequence]:
    """`clock` has the time of every frame, and `seconds` that of each pose."""
    fps = _usual_rate(clock, nominal)
    if np.abs(clock * fps - np.arange(len(clock))).max() < _JITTER:
        return split_tracks(np.rint(seconds * fps).astype(np.int64), keypoints, fps)
    fine = MAX_FPS + 1  # no two frames share a tick
    ticks = np.rint(clock * fine).astype(np.int64)
    tracks = split_tracks(np.rint(seconds * fine).astype(np.int64), keypoints, fine)
    return [_evenly(track, clock, ticks, fps) for track in tracks]


def _usual_rate(clock: np.ndarray, nominal: float) -> float:
    """The header's rate, or a whole fraction of it, where the times agree: containers round them."""
    if len(clock) < 2:
        return min(nominal, MAX_FPS)
    measured = 1 / float(np.median(np.diff(clock)))
    stated = nominal / max(1, round(nominal / measured))
    return stated if abs(stated / measured - 1) < 0.03 else round(measured, 3)


def _evenly(track: PoseSequence, clock: np.ndarray, ticks: np.ndarray, fps: float) -> PoseSequence:
    """The track's poses at `fps`, each interpolated between the two frames around it."""
    first, stop = np.searchsorted(ticks, [track.start_frame, track.start_frame + len(track)])
    times, poses = clock[first:stop], track.keypoints[ticks[first:stop] - track.start_frame]
    frames = np.arange(round(times[0] * fps), round(times[-1] * fps) + 1)
    place = np.interp(frames / fps, times, np.arange(len(times)))
    before, after, nearest = np.floor(place).astype(int), np.ceil(place).astype(int), np.rint(place).astype(int)
    between = poses[before] + (place - before)[:, None, None] * (poses[after] - poses[before])
    known = (poses[before, :, 2] > 0) & (poses[after, :, 2] > 0) & (times[after] - times[before] <= _MAX_STEP)[:, None]
    on_time = np.abs(times[nearest] * fps - frames) <= 0.5
    keypoints = np.where(known[..., None], between, poses[nearest] * on_time[:, None, None])
    return PoseSequence(keypoints, fps, start_frame=int(frames[0]))
