"""Tracks that need no tracker, since a file says whose the poses are, and the ids that users choose tracks by."""

from collections import Counter
from dataclasses import replace

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.sequence import PoseSequence, spread_over_frames
from gait_sdk.tracking.split import MAX_TRACK_FRAMES
from gait_sdk.tracking.tracker import MAX_GAP_WITH_ID_SECONDS

_MAX_SPREAD = 30  # frames for each pose


def as_given(frames: np.ndarray, keypoints: np.ndarray, fps: float, track_id: int | str | None) -> list[PoseSequence]:
    """One person's poses with their gaps left empty. A gap that would end any track ends this one too."""
    if (np.diff(frames) == 1).all():
        return [PoseSequence(keypoints, fps, track_id, int(frames[0]))]
    order = np.argsort(frames)
    steps = np.diff(frames[order])
    ends = steps > MAX_GAP_WITH_ID_SECONDS * fps
    if steps[~ends].sum() > min(MAX_TRACK_FRAMES, _MAX_SPREAD * len(order) + 1000):
        raise InputError("the frame numbers are so far apart that nearly every frame is missing: check them, and fps")
    return [
        PoseSequence(spread_over_frames(frames[rows], keypoints[rows]), fps, track_id, int(frames[rows[0]]))
        for rows in np.split(order, np.flatnonzero(ends) + 1)
    ]


def with_distinct_ids(tracks: list[PoseSequence]) -> list[PoseSequence]:
    """One file's tracks, each with an id that a user can choose it by. A second track with the id 7 becomes "7.2"."""
    if len(tracks) == 1:
        return tracks
    taken, repeats, distinct = {str(track.track_id) for track in tracks}, Counter[str](), []
    for place, track in enumerate(tracks):
        given = str(track.track_id)
        repeats[given] += 1
        if track.track_id is None or repeats[given] > 1:
            name = str(place) if track.track_id is None else f"{given}.{repeats[given]}"
            while name in taken:
                name += ".2"
            taken.add(name)
            track = replace(track, track_id=name)
        distinct.append(track)
    return distinct
