"""Telling video files and cameras by their names, which needs no extra."""

import os
from importlib.util import find_spec
from pathlib import Path

from gait_sdk.errors import GaitError

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".wmv", ".asf", ".flv", ".ogv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".dav"),
)
NEEDS_EXTRA = 'videos need an extra: pip install ".[video]" for RTMPose, or ".[mediapipe]" for MediaPipe'


def is_video(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(VIDEO_SUFFIXES)


def is_live(source: str) -> bool:
    """A webcam's number or an RTSP URL."""
    return source.isdecimal() or source.lower().startswith(("rtsp://", "rtsps://"))


def not_yet_estimated(files: list[Path], folders: list[Path]) -> list[Path]:
    """A folder's files, less the videos whose poses lie beside them, and those that estimators drew."""
    stems = {entry.stem.lower() for entry in (*folders, *files) if not is_video(entry)}
    stems |= {stem.removeprefix("results_") for stem in stems}  # MMPose's
    is_output = not stems.isdisjoint(("labels", "alphapose-results"))  # Ultralytics' and AlphaPose's folders
    return [file for file in files if not (is_video(file) and (is_output or file.stem.lower() in stems))]


def check_extra() -> None:
    if not (find_spec("av") and find_spec("PIL")):
        raise GaitError(NEEDS_EXTRA)
