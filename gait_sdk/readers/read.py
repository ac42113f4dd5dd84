"""From a file's detections to tracks in pixels, at a known frame rate."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gait_sdk.errors import InputError, naming
from gait_sdk.matching.quality import MIN_FPS
from gait_sdk.poses.anatomy import choose_skeleton, sample
from gait_sdk.poses.sequence import PoseSequence, fill_between
from gait_sdk.poses.skeletons import from_skeleton
from gait_sdk.poses.timing import skipped_frames
from gait_sdk.poses.units import NEEDS_SIZE, ImageSize, check_fps, check_image_size, is_normalised, to_pixels
from gait_sdk.read_options import SKELETON_NAMES, ReadOptions
from gait_sdk.readers.contents import Contents, Detections
from gait_sdk.readers.formats import read_files
from gait_sdk.tracking import split_tracks
from gait_sdk.tracking.given import as_given, with_distinct_ids
from gait_sdk.video import Estimator, is_video, read_video

NEEDS_FPS = "the file does not store its frame rate: give the video's, as fps or --fps"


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
    return read_files(path, options.fps)


def missing_settings(contents: Contents, options: ReadOptions) -> list[str]:
    """What the file does not say and the caller did not give."""
    has_size = options.image_size or contents.image_size
    lacks_size = not has_size and any(is_normalised(video.keypoints) for video in contents.videos)
    lacks_fps = options.fps is None and any(video.fps is None for video in contents.videos)
    return [NEEDS_SIZE] * lacks_size + [NEEDS_FPS] * lacks_fps


def make_tracks(contents: Contents, path: Path, options: ReadOptions) -> list[PoseSequence]:
    """Detections → tracks, longest first."""
    with naming(path):
        if missing := missing_settings(contents, options):
            raise InputError("; and ".join(missing))
        videos, tracks = [video for video in contents.videos if video.keypoints.any()], []
        poses = np.concatenate([sample(video.keypoints) for video in videos] or [np.zeros((0, 17, 3))])
        skeleton = choose_skeleton(poses, options.skeleton, contents.order)
        for video in videos:
            source = f"{path} ({video.video})" if video.video and len(contents.videos) > 1 else str(path)
            pixels = to_pixels(from_skeleton(video.keypoints, skeleton), options.image_size or contents.image_size)
            fps = check_fps(options.fps if video.fps is None else video.fps)
            tracks += _tracks_of(replace(video, keypoints=pixels), fps, source)
    return sorted(tracks, key=lambda track: -track.seconds)


def _tracks_of(video: Detections, fps: float, source: str) -> list[PoseSequence]:
    poses = video.frames, video.keypoints, fps
    tracks = as_given(*poses, video.track_id) if video.is_track else split_tracks(*poses, video.ids)
    skipped = skipped_frames(video.frames, fps, MIN_FPS)
    for track in tracks:  # they are new and checked, and `replace` would copy each
        keypoints = fill_between(track.keypoints, skipped) if skipped else track.keypoints
        vars(track).update(keypoints=keypoints, source=source, estimator=video.estimator)
    return tracks
