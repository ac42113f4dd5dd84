"""A whole recording's detections → one `PoseSequence` per person."""

import math
from collections.abc import Hashable, Iterator
from itertools import chain, compress, count, pairwise

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.sequence import PoseSequence, spread_over_frames
from gait_sdk.poses.skeletons import to_coco
from gait_sdk.poses.units import check_fps
from gait_sdk.tracking.bodies import as_bodies, measure_bodies
from gait_sdk.tracking.fragments import join_fragments
from gait_sdk.tracking.ids import Ids, clean_ids, id_codes
from gait_sdk.tracking.runs import find_runs
from gait_sdk.tracking.track import Track
from gait_sdk.tracking.tracker import Tracker, check_crowd

MAX_TRACK_FRAMES = 30_000_000  # of all tracks together, gaps included: 6 GB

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
    known_ids = None if ids is None else clean_ids(ids, len(frames))
    keypoints = join_fragments(frames, keypoints)
    bodies = measure_bodies(keypoints)
    order = frames.argsort(kind="stable")
    order = order[bodies[order, 2] > 0]
    if not len(order):
        return []
    tracks = None if known_ids is None else _follow(frames, keypoints, bodies, order, fps, known_ids)
    if tracks is None:
        tracks = _follow(frames, keypoints, bodies, order, fps, None) or []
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
        rows = np.array(track.items)
        own, poses = frames[rows], keypoints.take(rows, 0)
        dense = poses if own[-1] - own[0] < len(own) else spread_over_frames(own, poses)
        sequences.append(PoseSequence(dense, fps, track_id=track_id, start_frame=int(own[0])))
    return sequences


def _follow(
    frames: np.ndarray, keypoints: np.ndarray, bodies: np.ndarray, order: np.ndarray, fps: float, ids: Ids | None
) -> list[Track[int]] | None:
    """Tracks whose items are rows of `keypoints`, or None as soon as the ids prove useless. `order` is that of time.

    The tracker decides who begins each run, and is handed the rest of it whole unless someone is hidden nearby.
    """
    numbers = frames[order] - frames[order[0]]
    opens = np.diff(numbers, prepend=-1) > 0
    ranks, clock = opens.cumsum() - 1, numbers[opens] / fps
    check_crowd(int(np.bincount(ranks).max()))
    codes = None if ids is None else id_codes([ids[row] for row in order.tolist()], ranks)
    runs = find_runs(ranks, clock, bodies[order], codes, lambda chosen: keypoints[order[chosen]])
    rows, ranks = order[runs.rows], ranks[runs.rows]
    times, bodies, items = clock[ranks], bodies[rows], rows.tolist()

    waiting: dict[int, list[tuple[int, int]]] = {}  # for a frame, what is left of each run: (start, stop) in `rows`
    for rank, run in zip(ranks[runs.starts[:-1]].tolist(), pairwise(runs.starts.tolist()), strict=True):
        waiting.setdefault(rank, []).append(run)
    tracker: Tracker[int] = Tracker()
    tracks = []
    for rank, (before, time) in enumerate(pairwise([-math.inf, *clock.tolist()])):
        if not (due := waiting.pop(rank, None)):
            continue
        heads = [start for start, _ in due]
        own = [items[head] for head in heads]
        tracker.time = before
        frame_ids = None if ids is None else [ids[row] for row in own]
        tracks += tracker.update(time, as_bodies(bodies.take(heads, 0)), keypoints.take(own, 0), own, frame_ids)
        if not tracker.ids.trusted:
            return None
        owners = {track.items[-1]: track for track in tracker.tracks}
        for start, stop in due:
            rest, track = slice(start + 1, stop), owners.get(items[start])
            if rest.start == stop:
                continue
            if track is not None and tracker.is_alone(track):
                poses = keypoints.take(rows[rest], 0)
                tracks += tracker.follow_run(track, times[rest], bodies[rest], poses, items[rest])
            else:
                waiting.setdefault(rank + 1, []).append((rest.start, stop))
    return tracks + tracker.finish()


def _without_flickers(tracks: list[Track[int]], frames: np.ndarray, fps: float) -> list[Track[int]]:
    """Estimators draw stray figures for a few frames. Beside a steady track, and without an id, they are nobody."""
    brief = [track for track in tracks if len(track.items) < _FLICKER_SECONDS * fps and track.first_id is None]
    if not brief:
        return tracks
    steady = frames[list(chain(*(track.items for track in tracks if len(track.items) >= _STEADY_SECONDS * fps)))]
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
