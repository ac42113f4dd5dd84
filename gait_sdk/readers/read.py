"""From a file's detections to tracks in pixels, at a known frame rate."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.units import ImageSize, check_fps, check_image_size, is_normalised, to_pixels
from gait_sdk.readers.contents import Contents, Detections
from gait_sdk.readers.formats import naming, read_contents
from gait_sdk.tracking import split_tracks

NEEDS_FPS = "the file does not store its frame rate: give the video's, as fps or --fps"
NEEDS_SIZE = (
    "the coordinates run from 0 to 1, so the picture's size is needed: "
    "give image_size=(width, height), or --image-size WIDTHxHEIGHT"
)


def read_poses(
    path: str | os.PathLike[str], fps: float | None = None, image_size: ImageSize | None = None
) -> list[PoseSequence]:
    """The tracks in a pose estimator's file, or folder of frames, longest first.

    `fps` is required unless the file stores its own rate, which then wins. `image_size` (width, height) is required
    for coordinates from 0 to 1, and ignored for pixels. Every failure is a `GaitError` that starts with the path.
    """
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
        raise GaitError(f"read_poses needs the path of a file or folder, not {path!r:.60}")
    with naming(path):
        fps = None if fps is None else check_fps(fps)
        image_size = None if image_size is None else check_image_size(image_size)
    return make_tracks(read_contents(Path(path)), Path(path), fps, image_size)


def missing_settings(contents: Contents, fps: float | None, image_size: ImageSize | None) -> list[str]:
    """What the file does not say and the caller did not give."""
    lacks_size = image_size is None and any(is_normalised(video.keypoints) for video in contents.videos)
    lacks_fps = fps is None and any(video.fps is None for video in contents.videos)
    return [NEEDS_SIZE] * lacks_size + [NEEDS_FPS] * lacks_fps


def make_tracks(contents: Contents, path: Path, fps: float | None, image_size: ImageSize | None) -> list[PoseSequence]:
    with naming(path):
        if missing := missing_settings(contents, fps, image_size):
            raise GaitError("; and ".join(missing))
        tracks = []
        for video in contents.videos:
            source = f"{path} ({video.video})" if video.video and len(contents.videos) > 1 else str(path)
            tracks += _tracks_of(video, check_fps(fps if video.fps is None else video.fps), image_size, source)
    return sorted(tracks, key=lambda track: -track.seconds)


def _tracks_of(video: Detections, fps: float, image_size: ImageSize | None, source: str) -> list[PoseSequence]:
    if not video.keypoints.any():
        return []
    if is_normalised(video.keypoints) and np.mean(video.keypoints[..., :2] < 0) > 0.3:
        raise GaitError(
            "the coordinates lie around zero, like metres from the hips: positions in the picture are needed"
        )
    keypoints = to_pixels(video.keypoints, image_size)
    if video.is_track:
        return [PoseSequence(keypoints, fps, video.track_id, int(video.frames[0]), source)]
    tracks = split_tracks(video.frames, keypoints, fps, video.ids)
    for index, track in enumerate(tracks):  # one at a time, since each is copied
        tracks[index] = replace(track, source=source)
    return tracks
