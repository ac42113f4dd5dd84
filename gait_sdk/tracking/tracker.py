"""Following people from one frame to the next."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Generic

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.tracking.assignment import Pair, assign, contested
from gait_sdk.tracking.bodies import Body, look_alikes, pose_distances
from gait_sdk.tracking.ids import Ids, IdTrust
from gait_sdk.tracking.track import Item, Track

Fits = dict[Pair, tuple[float, float]]

MAX_PEOPLE = 1000  # in one frame
MAX_GAP_SECONDS = 1.5
MAX_GAP_WITH_ID_SECONDS = 5.0

_FLICKER_SECONDS = 0.25  # how long a track is kept that was seen only once
_NEW_HITS = 3
# These two bound the work in a dense crowd.
_NEIGHBOURS = 32  # detections looked at on each side of a track
_MAX_RIVALS = 8  # and weighed for it

# Costs, in −2 log likelihood.
_NEW_COST = 4.0  # a track that has only just begun may be an estimator's slip
_ID_COST = 4.0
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
        self._numbers = count()

    def update(
        self, time: float, bodies: Sequence[Body], poses: np.ndarray, items: Sequence[Item], ids: Ids | None = None
    ) -> list[Track[Item]]:
        """Take one frame, later than the last, and return the tracks that have ended. `poses` is [people,17,3]."""
        check_crowd(len(bodies))
        ids = [None] * len(bodies) if ids is None else self.ids.unique(ids)
        ended = [track for track in self.tracks if time - track.motion.time > self._patience(track)]
        if ended:
            self._drop(ended)
        order = sorted((detection for detection, body in enumerate(bodies) if body.height), key=bodies.__getitem__)
        fits = self._candidates(time, bodies, order, ids)
        # Two people may look alike as they cross, so only those beyond the known ones can be doubles.
        if len(order) > len({track for track, _ in fits}) and (doubles := self._doubles(bodies, poses, order, ids)):
            order = [detection for detection in order if detection not in doubles]
            fits = {pair: fit for pair, fit in fits.items() if pair[1] not in doubles}
        pairs, unclear = self._pair_up(time, fits, poses, ids)
        taken = unclear.union(detection for _, detection in pairs)
        spare = sorted(detection for detection in order if detection not in taken)

        tracks, begun, replaced = self.tracks, [], []
        for index, detection in pairs:
            track, body = tracks[index], bodies[detection]
            if ids[detection] is not None and not self._accept_id(track, ids[detection], ids):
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
        if len(pairs) < len(tracks):
            for track in tracks:
                track.missed = track.motion.time < time
        if replaced:
            self._drop(replaced)
        self.tracks += begun
        return ended + replaced

    def finish(self) -> list[Track[Item]]:
        """End every track."""
        ended, self.tracks = self.tracks, []
        return ended

    def _drop(self, tracks: list[Track[Item]]) -> None:
        gone = set(tracks)
        self.tracks = [track for track in self.tracks if track not in gone]

    def _patience(self, track: Track[Item]) -> float:
        """Seconds for which a track waits for its person."""
        longest = MAX_GAP_WITH_ID_SECONDS if track.last_id is not None and self.ids.trusted else MAX_GAP_SECONDS
        return min(longest, _FLICKER_SECONDS + 3 * (track.motion.time - track.started)) if track.missed else longest

    def _candidates(self, time: float, bodies: Sequence[Body], order: list[int], ids: Ids) -> Fits:
        """`Motion.misfit` for each possible pair."""
        xs = [bodies[detection].x for detection in order]
        fits = {}
        for index, track in enumerate(self.tracks):
            motion = track.motion
            x, reach = motion.expected_x(time), motion.reach()
            needs_id = time - motion.time > MAX_GAP_SECONDS
            middle = bisect_left(xs, x)
            first = max(bisect_left(xs, x - reach), middle - _NEIGHBOURS)
            last = min(bisect_right(xs, x + reach), middle + _NEIGHBOURS)
            near = [
                (fit, detection)
                for detection in order[first:last]
                if (fit := motion.misfit(time, bodies[detection])) and (not needs_id or ids[detection] == track.last_id)
            ]
            for fit, detection in sorted(near)[:_MAX_RIVALS] if len(near) > _MAX_RIVALS else near:
                fits[index, detection] = fit
        return fits

    def _doubles(self, bodies: Sequence[Body], poses: np.ndarray, order: list[int], ids: Ids) -> set[int]:
        """The less sure detection of each person who was detected twice."""
        return {
            max(pair, key=lambda detection: (bodies[detection].noise, detection))
            for pair in look_alikes(bodies, poses, order)
            if not self.ids.trusted or ids[pair[0]] is None or ids[pair[1]] is None
        }

    def _pair_up(self, time: float, fits: Fits, poses: np.ndarray, ids: Ids) -> tuple[list[Pair], set[int]]:
        """The pairs to join, and the detections that are unclear."""
        pairs = list(fits)
        if not (rivals := contested(pairs)):
            return pairs, set()
        costs = self._costs(time, rivals, fits, poses, ids)
        clear, unclear = assign(costs)
        return [pair for pair in pairs if pair not in costs] + clear, unclear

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
            if self.ids.trusted and track.last_id is not None and ids[pair[1]] is not None:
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
