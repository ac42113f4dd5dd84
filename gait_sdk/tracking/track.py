"""One person's trail of detections."""

from collections.abc import Hashable
from math import hypot, inf
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from gait_sdk.tracking.bodies import Body, as_bodies
from gait_sdk.tracking.motion import Motion

Item = TypeVar("Item")

_TRIAL_SECONDS = 0.4
_MAX_DEVIATION = 0.2  # body heights off course during a trial
_SURPRISE = 3.5  # standard deviations
_KNOWN_COURSE_SECONDS = 0.4
_GAP_SECONDS = 0.05  # a step this much longer than the one before is a gap
ABSENCE_SECONDS = 0.3


class _Trial(NamedTuple):
    """The course that a track had before a gap or a jolt, continued from the first detection after it."""

    first_item: int
    time: float
    body: Body
    vx: float
    vy: float
    last_seen: float  # before the trial
    last_pose: np.ndarray


class Track(Generic[Item]):
    """`items` holds whatever the caller passed along with each of the track's detections.

    Someone who appears where another person just vanished looks, for one frame, exactly like that person. So what
    follows a gap or a jolt is on trial, and becomes a track of its own unless it keeps to the earlier course.
    """

    def __init__(self, number: int, time: float, body: Body, pose: np.ndarray, item: Item) -> None:
        self.number = number
        self.started = time
        self.motion = Motion(time, body)
        self.pose = pose
        self.items = [item]
        self.hits = 1
        self.index = 0  # of its latest detection, in that frame
        self.missed = False  # absent from a frame since it was last seen
        self.merged_with: Track[Item] | None = None  # the two have shared one figure since it was last seen
        self.doubted = -inf  # when it last overlapped someone or came back from an absence, and may have changed hands
        self.first_id: Hashable | None = None  # the estimator's
        self.last_id: Hashable | None = None
        self._step = 0.0
        self._run_ended = False
        self._trial: _Trial | None = None

    @property
    def on_trial(self) -> bool:
        return self._trial is not None

    @property
    def returning(self) -> bool:
        """On trial after an absence long enough for someone else to have taken the person's place."""
        return self._trial is not None and self._trial.time - self._trial.last_seen > ABSENCE_SECONDS

    def seen_beside(self, other: "Track[Item]") -> bool:
        """Whether both were in view for a while, and so are surely two people."""
        return min(self.motion.time, other.motion.time) - max(self.started, other.started) >= _KNOWN_COURSE_SECONDS

    def extend(self, time: float, body: Body, pose: np.ndarray, item: Item, error: float) -> None:
        motion = self.motion
        step = time - motion.time
        if self._trial and time - self._trial.time > _TRIAL_SECONDS:
            self._trial = None
        doubtful = self.missed or self._run_ended or error > _SURPRISE or step > self._step + _GAP_SECONDS
        if doubtful and not self._trial and motion.time - self.started >= _KNOWN_COURSE_SECONDS:
            self._trial = _Trial(len(self.items), time, body, motion.vx, motion.vy, motion.time, self.pose)
        if step > ABSENCE_SECONDS + min(self._step, ABSENCE_SECONDS):
            self.doubted = time
        motion.observe(time, body)
        self.items.append(item)
        self.pose, self.missed, self._run_ended, self._step = pose, False, False, step
        self.merged_with = None
        self.hits += 1

    def extend_by_run(self, times: np.ndarray, measures: np.ndarray, pose: np.ndarray, items: list[Item]) -> None:
        """Take evenly timed detections that are surely this person's. A few of the last give the course."""
        self._step = float(times[-1] - self.motion.time) / len(times)
        every = max(1, round(_KNOWN_COURSE_SECONDS / 2 / self._step))
        few = slice((len(times) - 1) % every + max(0, (len(times) - 1) // every - 3) * every, None, every)
        for time, body in zip(times[few].tolist(), as_bodies(measures[few]), strict=True):
            self.motion.observe(time, body)
        self.items += items
        self.pose, self._run_ended = pose, True
        self.hits += len(items)

    def failed_trial(self, body: Body) -> bool:
        """Whether `body`, the latest detection, shows that the detections on trial are someone else's."""
        if not self._trial:
            return False
        _, time, first, vx, vy, *_ = self._trial
        elapsed = self.motion.time - time
        deviation = hypot(body.x - first.x - vx * elapsed, body.y - first.y - vy * elapsed) / self.motion.height
        return deviation > _MAX_DEVIATION + 2 * (first.noise + body.noise)

    def split_off(self, number: int, body: Body) -> "Track[Item]":
        """Move the detections on trial to a new track."""
        assert self._trial
        track = Track(number, self.motion.time, body, self.pose, self.items[-1])
        track.started, track.items = self._trial.time, self.items[self._trial.first_item :]
        track.hits = len(track.items)
        track.first_id = track.last_id = self.last_id
        track.index = self.index
        self.motion.time, self.pose = self._trial.last_seen, self._trial.last_pose
        del self.items[self._trial.first_item :]
        self._trial = None
        return track

    def take_settled(self) -> list[Item]:
        """Remove and return the items that are not on trial."""
        count = self._trial.first_item if self._trial else len(self.items)
        settled, self.items = self.items[:count], self.items[count:]
        if self._trial:
            self._trial = self._trial._replace(first_item=0)
        return settled
