"""From a file's detections to tracks in pixels, at a known frame rate."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError, InputError, naming
from gait_sdk.poses.sequence import PoseSequence, spread_over_frames
from gait_sdk.poses.skeletons import from_skeleton
from gait_sdk.poses.units import NEEDS_SIZE, ImageSize, check_fps, check_image_size, is_normalised, to_pixels
from gait_sdk.read_options import SKELETON_NAMES, ReadOptions
from gait_sdk.readers.contents import MAX_POSES, Contents, Detections
from gait_sdk.readers.formats import read_files
from gait_sdk.tracking import split_tracks
from gait_sdk.tracking.tracker import MAX_GAP_WITH_ID_SECONDS
from gait_sdk.video import Estimator, is_video, read_video

NEEDS_FPS = "the file does not store its frame rate: give the video's, as fps or --fps"
_RATE_TOLERANCE = 0.05
_MAX_SPREAD = 30  # frames for each pose


def read_poses(
    path: str | os.PathLike[str],
    fps: float | None = None,
    image_size: ImageSize | None = None,
    skeleton: str | None = None,
    estimator: str | Estimator | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[PoseSequence]:
    """The tracks in a video, or in a pose estimator's file or folder of frames, longest first.

    `fps` is required unless the file stores its own rate, which then wins. `image_size` (width, height) is required
    for coordinates from 0 to 1, and ignored for pixels. `skeleton` is "h36m" or "movenet" for 17 unnamed joints that
    are not COCO's. A video needs none of those: `estimator` finds its poses, and `progress` is called with the seconds
    done and their total. Every failure is a `GaitError` that starts with the path.
    """
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
        raise InputError(f"read_poses needs the path of a file or folder, not {path!r:.60}")
    with naming(path):
        fps = None if fps is None else check_fps(fps)
        image_size = None if image_size is None else check_image_size(image_size)
        if skeleton is not None and skeleton not in SKELETON_NAMES:
            raise InputError(f"skeleton must be one of {', '.join(SKELETON_NAMES)}, not {skeleton!r:.60}")
    options = ReadOptions(fps, image_size, None if is_video(path) else skeleton, estimator, progress)
    return make_tracks(read_contents(Path(path), options), Path(path), options)


def read_tracks(path: Path, options: ReadOptions) -> list[PoseSequence]:
    """`read_poses` for the commands, which all show a file's tracks under the same ids."""
    return with_distinct_ids(read_poses(path, **vars(options)))


def read_contents(path: Path, options: ReadOptions) -> Contents:
    """The poses at `path`, as yet untracked."""
    if is_video(path) and not path.is_dir():
        with naming(path):
            return read_video(path, options.estimator, options.progress)
    return read_files(path)


def missing_settings(contents: Contents, options: ReadOptions) -> list[str]:
    """What the file does not say and the caller did not give."""
    lacks_size = options.image_size is None and any(is_normalised(video.keypoints) for video in contents.videos)
    lacks_fps = options.fps is None and any(video.fps is None for video in contents.videos)
    return [NEEDS_SIZE] * lacks_size + [NEEDS_FPS] * lacks_fps


def make_tracks(contents: Contents, path: Path, options: ReadOptions) -> list[PoseSequence]:
    """Detections → tracks, longest first."""
    with naming(path):
        if missing := missing_settings(contents, options):
            raise InputError("; and ".join(missing))
        tracks = []
        for video in contents.videos:
            source = f"{path} ({video.video})" if video.video and len(contents.videos) > 1 else str(path)
            video = replace(video, keypoints=from_skeleton(video.keypoints, options.skeleton))
            tracks += _tracks_of(video, _rate(video, options.fps), options.image_size, source)
    return sorted(tracks, key=lambda track: -track.seconds)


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


def _rate(video: Detections, given: float | None) -> float:
    rate = check_fps(given if video.fps is None else video.fps)
    if video.fps_is_measured and given and abs(given / rate - 1) > _RATE_TOLERANCE:
        raise GaitError(f"the time column gives {rate:g} fps, not {given:g}: leave out fps, or remove that column")
    return rate


def _tracks_of(video: Detections, fps: float, image_size: ImageSize | None, source: str) -> list[PoseSequence]:
    if not video.keypoints.any():
        return []
    if is_normalised(video.keypoints) and np.mean(video.keypoints[..., :2] < 0) > 0.3:
        raise GaitError(
            "the coordinates lie around zero, like metres from the hips: positions in the picture are needed"
        )
    keypoints = to_pixels(video.keypoints, image_size)
    if video.is_track:
        return _as_given(replace(video, keypoints=keypoints), fps, source)
    tracks = split_tracks(video.frames, keypoints, fps, video.ids)
    for index, track in enumerate(tracks):  # one at a time, since each is copied
        tracks[index] = replace(track, source=source, estimator=video.estimator)
    return tracks


def _as_given(video: Detections, fps: float, source: str) -> list[PoseSequence]:
    """One person's poses with their gaps left empty. A gap that would end any track ends this one too."""
    if (np.diff(video.frames) == 1).all():
        return [PoseSequence(video.keypoints, fps, video.track_id, int(video.frames[0]), source, video.estimator)]
    order = np.argsort(video.frames)
    steps = np.diff(video.frames[order])
    ends = steps > MAX_GAP_WITH_ID_SECONDS * fps
    if steps[~ends].sum() > min(MAX_POSES, _MAX_SPREAD * len(order) + 1000):
        raise GaitError("the frame numbers are so far apart that nearly every frame is missing: check them, and fps")
    tracks = []
    for rows in np.split(order, np.flatnonzero(ends) + 1):
        frames = video.frames[rows]
        dense = spread_over_frames(frames, video.keypoints[rows])
        tracks.append(PoseSequence(dense, fps, video.track_id, int(frames[0]), source, video.estimator))
    return tracks
