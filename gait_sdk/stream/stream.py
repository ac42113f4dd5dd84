"""`GaitStream`: one frame of poses in, the state of each track out."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.gallery.labels import check_camera
from gait_sdk.poses.units import ImageSize, check_image_size
from gait_sdk.read_options import SKELETON_NAMES
from gait_sdk.stream.clock import Clock
from gait_sdk.stream.frames import check_frame
from gait_sdk.stream.looks import Looks
from gait_sdk.stream.removals import Removals
from gait_sdk.stream.results import StreamTrack
from gait_sdk.stream.sightings import MAX_STEP, Sighting
from gait_sdk.stream.walker import Answer, Walker
from gait_sdk.tracking.bodies import as_bodies, measure_bodies
from gait_sdk.tracking.fragments import join_fragments
from gait_sdk.tracking.track import Track
from gait_sdk.tracking.tracker import Tracker

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.sdk import GaitSDK

_SLOW_FRAMES = 5  # in a row
_TOO_SLOW = Answer(reason="too few frames: under 4 a second. Are the timestamps in seconds?")


class GaitStream:
    """Follows the people before one camera, and names each once they have walked enough.

    Without a gallery, tracks get embeddings and no names. `k` is the number of candidates. `image_size` and `skeleton`
    are as for `read_poses`, and `estimator` is the name that the tracks' walks carry. Call a stream from one thread at
    a time; streams may share an SDK and a gallery.
    """

    def __init__(
        self,
        sdk: GaitSDK,
        gallery: Gallery | None = None,
        camera: str | None = None,
        image_size: ImageSize | None = None,
        k: int = 5,
        skeleton: str | None = None,
        estimator: str | None = None,
    ) -> None:
        # A mistake here would otherwise surface only when the first person has walked by.
        if not hasattr(sdk, "embed") or not (gallery is None or hasattr(gallery, "identify")):
            raise InputError("a stream takes a GaitSDK, and then a Gallery or None")
        if not isinstance(k, int | np.integer) or k < 1:
            raise InputError(f"k is the number of candidates, from 1 up, not {k!r}")
        if skeleton not in (None, *SKELETON_NAMES):
            raise InputError(f"skeleton must be one of {', '.join(SKELETON_NAMES)}, not {skeleton!r}")
        theirs = getattr(gallery, "sdk", sdk)
        self._looks = Looks(sdk if theirs.fingerprint == sdk.fingerprint else theirs, gallery, check_camera(camera), k)
        self._image_size = None if image_size is None else check_image_size(image_size)
        self._skeleton, self._estimator = skeleton, estimator
        self._tracker: Tracker[Sighting] = Tracker()
        self._walkers: dict[Track[Sighting], Walker] = {}  # until reported as finished: a failing gallery loses none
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
        A `FrameError` leaves the tracks unchanged.
        """
        time, poses, ids = check_frame(keypoints, timestamp, track_ids, self._image_size, self._skeleton)
        elapsed = abs(time - self.time)
        ended = self._tracker.finish() if self._clock.advance(time) else []
        self._slow_frames = self._slow_frames + 1 if elapsed > MAX_STEP else 0
        poses = join_fragments(np.zeros(len(poses), int), poses)
        sightings = [Sighting(time, pose) for pose in poses]
        ended += self._tracker.update(time, as_bodies(measure_bodies(poses)), poses, sightings, ids)
        finished = self._advance(ended, elapsed)
        seen = sorted((track for track in self._tracker.tracks if track.motion.time == time), key=lambda t: t.index)
        return [self._report(self._walkers[track], finished=False) for track in seen] + finished

    def flush(self) -> list[StreamTrack]:
        """Finish every track, as at the end of a video, and return their last answers. Time may then start anew."""
        self._clock = Clock()
        return self._advance(self._tracker.finish(), math.inf)

    def _advance(self, ended: list[Track[Sighting]], elapsed: float) -> list[StreamTrack]:
        """Run the looks that are due, and release the tracks that have ended and need no more."""
        walkers, time = self._walkers, self.time
        for track in self._tracker.tracks:
            (walkers.get(track) or walkers.setdefault(track, Walker(track, self._estimator))).catch_up()
        for track in ended:
            walkers[track].end()
        self._looks.run(walkers.values(), time, elapsed)
        done = [walker for walker in walkers.values() if walker.ended and not walker.is_due(time)]
        if self._removals is not None:
            self._removals.apply(walkers.values(), time, ending=bool(done))
        return [self._report(walkers.pop(walker.track), finished=True) for walker in done]

    def _report(self, walker: Walker, finished: bool) -> StreamTrack:
        track = walker.track
        answer = _TOO_SLOW if self._slow_frames >= _SLOW_FRAMES and not walker.looks else walker.reported(finished)
        return StreamTrack(
            track_id=track.number,
            estimator_id=track.last_id,
            index=None if finished else track.index,
            keypoints=track.pose.copy(),
            first_seen=track.started,
            last_seen=track.motion.time,
            finished=finished,
            returning=track.returning and not finished,
            name=answer.name,
            reason=answer.reason,
            candidates=answer.candidates,
            looks=walker.looks,
            walking_seconds=answer.seconds,
            embedding=answer.embedding,
            _walk=answer.walk,
        )
