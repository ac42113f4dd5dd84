"""Following people from one frame to the next."""

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, count, product
from typing import Generic

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.tracking.assignment import Pair, assign, contested
from gait_sdk.tracking.bodies import Body, as_bodies, look_alikes, pose_distances
from gait_sdk.tracking.ids import Ids, IdTrust
from gait_sdk.tracking.track import Item, Track

Fits = dict[Pair, tuple[float, float]]

MAX_PEOPLE = 1000  # in one frame
MAX_GAP_SECONDS = 1.5
MAX_GAP_WITH_ID_SECONDS = 5.0

_FLICKER_SECONDS = 0.25  # how long a track is kept that was seen only once
_NEW_HITS = 3
_MAX_MERGE_SECONDS = 0.6  # after sharing one figure for longer, their courses no longer say who is who
_MAX_CHOICES = 8  # detections weighed for a track in a dense crowd
_FEW_PAIRS = 40  # up to here, trying every pair is quicker than calling NumPy
_COMPANY = 2.0  # body heights

# Costs, in −2 log likelihood.
_NEW_COST = 4.0  # a track that has only just begun may be an estimator's slip
_ID_COST = 4.0
_UNPAIRED_COST = 5.0
_POSE_COST = 10.0  # for each factor e in the distance between poses


def check_crowd(people: int) -> None:
    if people > MAX_PEOPLE:
        raise GaitError(f"one frame holds {people:,} people, and the limit is {MAX_PEOPLE:,}")


class Tracker(Generic[Item]):
    """Links detections by place, speed, size and pose, and by the estimator's ids while they prove real.

    A mixed track would give a wrong name. So a detection that could as well be someone else's joins no track.
    """

    def __init__(self) -> None:
        self.tracks: list[Track[Item]] = []
        self.ids = IdTrust()
        self.time = -math.inf  # of the latest frame
        self._numbers = count()

    def update(
        self, time: float, bodies: Sequence[Body], poses: np.ndarray, items: Sequence[Item], ids: Ids | None = None
    ) -> list[Track[Item]]:
        """Take one frame, later than the last, and return the tracks that have ended. `poses` is [people,17,3]."""
        check_crowd(len(bodies))
        ids = [None] * len(bodies) if ids is None else self.ids.unique(ids)
        ended = self._expire(time)
        order = sorted((detection for detection, body in enumerate(bodies) if body.height), key=bodies.__getitem__)
        fits = self._candidates(time, bodies, order, ids)
        # Two people may look alike as they cross, so only those beyond the known ones can be doubles.
        if len(order) > len({track for track, _ in fits}) and (doubles := self._doubles(bodies, poses, order, ids)):
            order = [detection for detection in order if detection not in doubles]
            fits = {pair: fit for pair, fit in fits.items() if pair[1] not in doubles}
        pairs, unclear = self._pair_up(time, fits, bodies, poses, ids)
        taken = unclear.union(detection for _, detection in pairs)
        spare = sorted(detection for detection in order if detection not in taken)

        tracks, begun, replaced = self.tracks, [], []
        for index, detection in pairs:
            track, body = tracks[index], bodies[detection]
            lost = track.merged_with is not None and time - track.motion.time > _MAX_MERGE_SECONDS
            if lost or (ids[detection] is not None and not self._accept_id(track, ids[detection], ids)):
                replaced.append(track)
                spare.append(detection)
                continue
            track.extend(time, body, poses[detection], items[detection], fits[index, detection][1])
            track.index = detection
            if track.failed_trial(body):
                replaced.append(track)
                begun.append(track.split_off(next(self._numbers), body))
        for detection in spare:
            track = Track(next(self._numbers), time, bodies[detection], poses[detection], items[detection])
            track.first_id = track.last_id = ids[detection]
            track.index = detection
            begun.append(track)
        if replaced:
            self._drop(replaced)
        self.tracks += begun
        return ended + replaced

    def is_alone(self, track: Track[Item]) -> bool:
        """Whether no one is hidden nearby, who might come out from behind this person."""
        time, place, reach = self.time, track.motion.expected(self.time), _COMPANY * track.motion.height
        return not any(
            other.motion.time < time and track.seen_beside(other) and abs(other.motion.expected(time) - place) < reach
            for other in self.tracks
        )

    def follow_run(
        self, track: Track[Item], times: np.ndarray, measures: np.ndarray, poses: np.ndarray, items: list[Item]
    ) -> list[Track[Item]]:
        """Give a track its next detections ahead of their frames. Returns it if it ends by failing its trial."""
        ended, done = [], 0
        while track.on_trial and done < len(items):
            (body,) = as_bodies(measures[done : done + 1])
            track.extend(float(times[done]), body, poses[done], items[done], 0)
            done += 1
            if track.failed_trial(body):
                ended.append(track)
                self._drop(ended)
                track = track.split_off(next(self._numbers), body)
                self.tracks.append(track)
        if done < len(items):
            track.extend_by_run(times[done:], measures[done:], poses[-1], items[done:])
        if track.last_id is not None:
            self.ids.confirm(len(items))
        return ended

    def finish(self) -> list[Track[Item]]:
        """End every track."""
        ended, self.tracks, self.time = self.tracks, [], -math.inf
        return ended

    def _expire(self, time: float) -> list[Track[Item]]:
        """Move on to `time`, and end the tracks that have waited too long."""
        for track in self.tracks:
            track.missed = track.motion.time < self.time
        self.time = time
        ended = [track for track in self.tracks if time - track.motion.time > self._patience(track)]
        if ended:
            # Of two who wait to come apart, the one that is left would take whoever shows first.
            ended += [t for t in self.tracks if t.missed and t.merged_with in ended and t not in ended]
            self._drop(ended)
        return ended

    def _drop(self, tracks: list[Track[Item]]) -> None:
        gone = set(tracks)
        self.tracks = [track for track in self.tracks if track not in gone]

    def _has_id(self, track: Track[Item]) -> bool:
        """Estimators' trackers also swap people who hide each other, so then an id says nothing."""
        return track.last_id is not None and self.ids.trusted and track.merged_with is None

    def _patience(self, track: Track[Item]) -> float:
        """Seconds for which a track waits for its person."""
        longest = MAX_GAP_WITH_ID_SECONDS if self._has_id(track) else MAX_GAP_SECONDS
        return min(longest, _FLICKER_SECONDS + 3 * (track.motion.time - track.started)) if track.missed else longest

    def _candidates(self, time: float, bodies: Sequence[Body], order: list[int], ids: Ids) -> Fits:
        """`Motion.misfit` for each possible pair."""
        tracks = self.tracks
        awake = [index for index, track in enumerate(tracks) if track.motion.time < time]
        near: Iterable[Pair] = product(awake, order)
        if len(awake) * len(order) > _FEW_PAIRS:
            motions = [tracks[index].motion for index in awake]
            places = np.array([complex(*bodies[detection][:2]) for detection in order])
            distances = np.abs(np.array([motion.expected(time) for motion in motions])[:, None] - places)
            reach = np.array([motion.reach() for motion in motions])
            rows, columns = np.nonzero(distances <= reach[:, None])
            if len(rows) > _MAX_CHOICES * len(awake):
                nearest = distances.argpartition(_MAX_CHOICES - 1, axis=1)[:, :_MAX_CHOICES]
                rows, columns = np.arange(len(awake)).repeat(_MAX_CHOICES), nearest.ravel()
            near = [(awake[row], order[column]) for row, column in zip(rows.tolist(), columns.tolist(), strict=True)]
        return {
            (index, detection): fit
            for index, detection in near
            if (fit := (track := tracks[index]).motion.misfit(time, bodies[detection]))
            and (time - track.motion.time <= MAX_GAP_SECONDS or ids[detection] == track.last_id)
        }

    def _doubles(self, bodies: Sequence[Body], poses: np.ndarray, order: list[int], ids: Ids) -> set[int]:
        """The less sure detection of each person who was detected twice."""
        return {
            max(pair, key=lambda detection: (bodies[detection].noise, detection))
            for pair in look_alikes(bodies, poses, order)
            if not self.ids.trusted or ids[pair[0]] is None or ids[pair[1]] is None
        }

    def _pair_up(
        self, time: float, fits: Fits, bodies: Sequence[Body], poses: np.ndarray, ids: Ids
    ) -> tuple[list[Pair], set[int]]:
        """The pairs to join, and the detections that are unclear."""
        pairs = list(fits)
        if not (disputed := contested(pairs)):
            return pairs, set()
        costs = self._costs(time, disputed, fits, poses, ids)
        clear, unclear = assign(costs, _UNPAIRED_COST)
        unclear |= self._merged(time, disputed, dict(clear), bodies)
        return [pair for pair in pairs if pair not in costs] + [p for p in clear if p[1] not in unclear], unclear

    def _merged(self, time: float, pairs: list[Pair], chosen: dict[int, int], bodies: Sequence[Body]) -> set[int]:
        """Note who overlaps, and return the detections that stand for two people.

        Such a figure may pass from one person to the other without a jolt, so both tracks wait for it to come apart.
        """
        claims: dict[int, list[int]] = {}
        for index, detection in pairs:
            track = self.tracks[index]
            if chosen.get(index) == detection or track.motion.overlaps(
                time, bodies[detection], bool(track.merged_with)
            ):
                claims.setdefault(detection, []).append(index)
        merged = set()
        for detection, indices in claims.items():
            for both in combinations(indices[:_MAX_CHOICES], 2):
                first, second = (self.tracks[index] for index in both)
                if first.seen_beside(second):
                    first.doubted = second.doubted = time
                    if not all(index in chosen for index in both):
                        first.merged_with, second.merged_with = second, first
                        merged.add(detection)
        return merged

    def _costs(self, time: float, pairs: list[Pair], fits: Fits, poses: np.ndarray, ids: Ids) -> dict[Pair, float]:
        """Where place and size leave a choice, the limbs and the ids are heard too."""
        tracks = [self.tracks[index] for index, _ in pairs]
        detections = [detection for _, detection in pairs]
        vx, vy, height, age = np.array(
            [(t.motion.vx, t.motion.vy, t.motion.height, time - t.motion.time) for t in tracks]
        ).T
        shifts = np.stack([vx * age, vy * age], axis=1)
        distances = pose_distances(np.array([track.pose for track in tracks]), poses[detections], shifts) / height
        # Limbs move on, so an old pose that matches closely does so by chance.
        likeness = _POSE_COST * np.log(np.minimum(distances, 1) + 0.005 + np.minimum(0.2 * age, 0.1))
        costs = {}
        for pair, track, cost in zip(pairs, tracks, likeness.tolist(), strict=True):
            cost += fits[pair][0] + (_NEW_COST if track.hits < _NEW_HITS else 0)
            if self._has_id(track) and ids[pair[1]] is not None:
                cost += -_ID_COST if ids[pair[1]] == track.last_id else _ID_COST
            costs[pair] = cost
        return costs

    def _accept_id(self, track: Track[Item], new_id: Hashable, frame_ids: Ids) -> bool:
        """Note the id of a track's next detection. False if the estimator credibly says that it is someone new."""
        if new_id == track.last_id:
            self.ids.confirm()
        elif track.last_id is None:
            track.first_id = new_id
        else:
            self.ids.contradict()
            reshuffled = track.last_id in frame_ids or any(new_id in (t.last_id, t.first_id) for t in self.tracks)
            if self.ids.trusted and not reshuffled:
                return False
        track.last_id = new_id
        return True
