"""One person's trail of detections."""

from collections.abc import Hashable
from math import hypot
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from gait_sdk.tracking.bodies import Body
from gait_sdk.tracking.motion import Motion

Item = TypeVar("Item")

_TRIAL_SECONDS = 0.4
_MAX_DEVIATION = 0.2  # body heights off course during a trial
_SURPRISE = 3.5  # standard deviations
_KNOWN_COURSE_SECONDS = 0.4
_GAP_SECONDS = 0.05  # a step this much longer than the one before is a gap
_ABSENCE_SECONDS = 0.3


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
        self.first_id: Hashable | None = None  # the estimator's
        self.last_id: Hashable | None = None
        self._step = 0.0
        self._trial: _Trial | None = None

    @property
    def returning(self) -> bool:
        """On trial after an absence long enough for someone else to have taken the person's place."""
        return self._trial is not None and self._trial.time - self._trial.last_seen > _ABSENCE_SECONDS

    def extend(self, time: float, body: Body, pose: np.ndarray, item: Item, error: float) -> None:
        motion = self.motion
        step = time - motion.time
        if self._trial and time - self._trial.time > _TRIAL_SECONDS:
            self._trial = None
        doubtful = self.missed or error > _SURPRISE or step > self._step + _GAP_SECONDS
        if doubtful and not self._trial and motion.time - self.started >= _KNOWN_COURSE_SECONDS:
            self._trial = _Trial(len(self.items), time, body, motion.vx, motion.vy, motion.time, self.pose)
        motion.observe(time, body)
        self.items.append(item)
        self.pose, self.missed, self._step = pose, False, step
        self.hits += 1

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
