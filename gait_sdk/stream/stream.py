"""`GaitStream`: one frame of poses in, the state of each track out."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.gallery.labels import check_camera
from gait_sdk.inference.embedding import WalkError
from gait_sdk.poses.units import ImageSize, check_image_size
from gait_sdk.read_options import SKELETON_NAMES
from gait_sdk.stream.clock import Clock
from gait_sdk.stream.frames import check_frame
from gait_sdk.stream.history import MAX_STEP
from gait_sdk.stream.removals import Removals
from gait_sdk.stream.results import StreamTrack
from gait_sdk.stream.walker import LOOK_AT, Answer, Walker
from gait_sdk.tracking.bodies import as_bodies, measure_bodies
from gait_sdk.tracking.fragments import join_fragments
from gait_sdk.tracking.track import Track
from gait_sdk.tracking.tracker import Tracker

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.poses.sequence import PoseSequence
    from gait_sdk.sdk import GaitSDK

_SLOW_FRAMES = 5  # in a row
_TOO_SLOW = "too few frames: under 4 a second. Are the timestamps in seconds?"
_RETURNING = "just came back into view"


class _Sighting(NamedTuple):
    time: float
    pose: np.ndarray


class GaitStream:
    """Follows the people before one camera, and names each once they have walked enough.

    Without a gallery, tracks get embeddings and no names. `image_size` is for coordinates from 0 to 1. `k` is the
    number of candidates. Call a stream from one thread at a time; streams may share an SDK and a gallery.
    """

    def __init__(
        self,
        sdk: GaitSDK,
        gallery: Gallery | None = None,
        camera: str | None = None,
        image_size: ImageSize | None = None,
        k: int = 5,
        skeleton: str | None = None,
    ) -> None:
        # A mistake here would otherwise surface only when the first person has walked by.
        if not hasattr(sdk, "embed") or not (gallery is None or hasattr(gallery, "identify")):
            raise GaitError("a stream takes a GaitSDK, and then a Gallery or None")
        if not isinstance(k, int | np.integer) or k < 1:
            raise GaitError(f"k is the number of candidates, from 1 up, not {k!r}")
        if skeleton not in (None, *SKELETON_NAMES):
            raise GaitError(f"skeleton must be one of {', '.join(SKELETON_NAMES)}, not {skeleton!r}")
        self._skeleton = skeleton
        self._sdk, self._gallery, self._camera, self._k = sdk, gallery, check_camera(camera), k
        self._image_size = None if image_size is None else check_image_size(image_size)
        self._tracker: Tracker[_Sighting] = Tracker()
        self._walkers: dict[Track[_Sighting], Walker] = {}
        self._ended: list[Track[_Sighting]] = []  # kept until reported, so that a failing gallery loses none
        self._removals = None if gallery is None else Removals(gallery)
        self._clock = Clock()
        self._slow_frames = 0

    @property
    def time(self) -> float:
        """The timestamp of the latest frame."""
        return self._clock.time

    def update(self, keypoints: Any, timestamp: float, track_ids: Any = None) -> list[StreamTrack]:
        """Take one frame: `keypoints` [people,J,2 or 3], or nothing, at `timestamp` seconds.

        Returns the tracks seen in this frame, in the order of `keypoints`, then those that have just finished.
        A `FrameError` leaves the stream unchanged.
        """
        time, poses, ids = check_frame(keypoints, timestamp, track_ids, self._image_size, self._skeleton)
        before = self.time
        if self._clock.advance(time):
            self._ended += self._tracker.finish()
        self._slow_frames = self._slow_frames + 1 if time - before > MAX_STEP else 0
        poses = join_fragments(np.zeros(len(poses), int), poses)
        sightings = [_Sighting(time, pose) for pose in poses]
        self._ended += self._tracker.update(time, as_bodies(measure_bodies(poses)), poses, sightings, ids)
        self._forget_removed()
        seen = sorted((track for track in self._tracker.tracks if track.motion.time == time), key=lambda t: t.index)
        return [self._report(track, finished=False) for track in seen] + self._release()

    def flush(self) -> list[StreamTrack]:
        """Finish every track, as at the end of a video, and return their last answers. Time may then start anew."""
        self._ended += self._tracker.finish()
        self._clock = Clock()
        self._forget_removed()
        return self._release()

    def _forget_removed(self) -> None:
        if self._removals is not None:
            self._removals.apply(self._walkers.values(), self.time, ending=bool(self._ended))

    def _release(self) -> list[StreamTrack]:
        reports = [self._report(track, finished=True) for track in self._ended]
        for track in self._ended:
            del self._walkers[track]
        self._ended = []
        return reports

    def _report(self, track: Track[_Sighting], finished: bool) -> StreamTrack:
        if (walker := self._walkers.get(track)) is None:
            walker = self._walkers[track] = Walker(track.started)
        # Poses still on trial at the end were never confirmed as this person's, so no answer rests on them.
        for sighting in track.take_settled():
            if not walker.settled:
                walker.history.add(*sighting)
        if (walk := walker.walk_to_judge(track.motion.time, finished)) is not None:
            self._look(walker, replace(walk, track_id=track.number, start_frame=0))

        answer, returning = walker.answer, track.returning and not finished
        if not walker.looks and self._slow_frames >= _SLOW_FRAMES:
            answer = Answer(reason=_TOO_SLOW)
        elif answer.name is not None and returning:
            answer = replace(answer, name=None, reason=_RETURNING, candidates=())
        return StreamTrack(
            track_id=track.number,
            estimator_id=track.last_id,
            index=None if finished else track.index,
            keypoints=track.pose.copy(),
            first_seen=track.started,
            last_seen=track.motion.time,
            finished=finished,
            returning=returning,
            name=answer.name,
            reason=answer.reason,
            candidates=answer.candidates,
            looks=walker.looks,
            walking_seconds=walker.judged_seconds,
            embedding=answer.embedding,
            walk=answer.walk,
        )

    def _look(self, walker: Walker, walk: PoseSequence) -> None:
        try:
            embedding = self._sdk.embed([walk])[0]
        except WalkError as error:
            walker.pass_over(error.reason)
            return
        if self._gallery is None:
            walker.record(Answer(None, "no gallery", (), embedding, walk))
        else:
            found = self._gallery.identify(walk, k=self._k, camera=self._camera, looks=len(LOOK_AT))
            walker.record(Answer(found.name, found.reason, tuple(found.candidates), embedding, walk))
