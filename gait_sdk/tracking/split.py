"""A whole recording's detections → one `PoseSequence` per person."""

from collections.abc import Hashable, Iterator
from itertools import compress, count, pairwise

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.sequence import PoseSequence, spread_over_frames
from gait_sdk.poses.skeletons import to_coco
from gait_sdk.poses.units import check_fps
from gait_sdk.tracking.bodies import measure_bodies
from gait_sdk.tracking.ids import Ids, clean_ids
from gait_sdk.tracking.track import Track
from gait_sdk.tracking.tracker import Tracker

MAX_TRACK_FRAMES = 30_000_000  # of all tracks together, gaps included: 6 GB

_FRAMES_AT_ONCE = 512
_FLICKER_SECONDS = 0.4  # too short to embed
_STEADY_SECONDS = 1.0


def split_tracks(
    frames: np.ndarray, keypoints: np.ndarray, fps: float, ids: np.ndarray | Ids | None = None
) -> list[PoseSequence]:
    """Sort detections into tracks, longest first.

    `frames` [N] gives the frame number of each of `keypoints` [N,17,3], in any order. `ids` [N] are the
    estimator's, and are ignored if they turn out not to follow people. A track's missing frames have confidence 0.
    """
    frames, keypoints = np.asarray(frames), np.asarray(keypoints)
    fps = check_fps(fps)
    if not len(frames) and not len(keypoints):
        return []
    if frames.ndim != 1 or frames.dtype.kind not in "iu" or keypoints.shape != (len(frames), 17, 3):
        raise GaitError(
            f"tracking needs whole frame numbers [N] and keypoints [N,17,3], not {frames.dtype} "
            f"{list(frames.shape)} and {list(keypoints.shape)}"
        )
    frames, keypoints = frames.astype(np.int64), to_coco(keypoints)
    tracks = None if ids is None else _follow(frames, keypoints, fps, clean_ids(ids, len(frames)))
    if tracks is None:
        tracks = _follow(frames, keypoints, fps, None) or []
    tracks = _without_flickers(tracks, frames, fps)
    tracks.sort(key=lambda track: (frames[track.items[0]] - frames[track.items[-1]], track.number))
    total = sum(int(frames[track.items[-1]] - frames[track.items[0]]) + 1 for track in tracks)
    if total > MAX_TRACK_FRAMES:
        raise GaitError(
            f"with their gaps the tracks span {total:,} frames, and the limit is {MAX_TRACK_FRAMES:,}: "
            f"are the frame numbers and the frame rate ({fps:g}) right?"
        )

    sequences = []
    for track, track_id in zip(tracks, _track_ids(tracks), strict=True):
        own = frames[track.items]
        dense = spread_over_frames(own, keypoints[track.items])
        sequences.append(PoseSequence(dense, fps, track_id=track_id, start_frame=int(own[0])))
    return sequences


def _follow(frames: np.ndarray, keypoints: np.ndarray, fps: float, ids: Ids | None) -> list[Track[int]] | None:
    """Tracks whose items are rows of `keypoints`, or None as soon as the ids prove useless."""
    order = np.argsort(frames, kind="stable")
    edges = np.concatenate([[0], np.flatnonzero(np.diff(frames[order])) + 1, [len(order)]])
    tracker: Tracker[int] = Tracker()
    tracks = []
    for first in range(0, len(edges) - 1, _FRAMES_AT_ONCE):
        block = edges[first : first + _FRAMES_AT_ONCE + 1]
        picked = order[block[0] : block[-1]]
        poses, rows, times = keypoints[picked], picked.tolist(), ((frames[picked] - frames[order[0]]) / fps).tolist()
        bodies = measure_bodies(poses)
        for start, stop in pairwise((block - block[0]).tolist()):
            frame_ids = None if ids is None else [ids[row] for row in rows[start:stop]]
            tracks += tracker.update(times[start], bodies[start:stop], poses[start:stop], rows[start:stop], frame_ids)
            if not tracker.ids.trusted:
                return None
    return tracks + tracker.finish()


def _without_flickers(tracks: list[Track[int]], frames: np.ndarray, fps: float) -> list[Track[int]]:
    """Estimators draw stray figures for a few frames. Beside a steady track, and without an id, they are nobody."""
    steady = frames[[row for track in tracks if len(track.items) >= _STEADY_SECONDS * fps for row in track.items]]
    brief = [track for track in tracks if len(track.items) < _FLICKER_SECONDS * fps and track.first_id is None]
    beside = np.isin(frames[[track.items[0] for track in brief]], steady)
    flickers = set(compress(brief, beside))
    return [track for track in tracks if track not in flickers]


def _track_ids(tracks: list[Track[int]]) -> Iterator[int | str]:
    """The estimator's id for the first track that had it, and unused numbers for the others."""
    free: set[Hashable] = {track.first_id for track in tracks}
    unused = count(max((value + 1 for value in free if isinstance(value, int)), default=0))
    for track in tracks:
        if isinstance(track.first_id, int | str) and track.first_id in free:
            free.remove(track.first_id)
            yield track.first_id
        else:
            yield next(unused)
