"""Turning a file's labels for its frames into videos and frame numbers."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.contents import MAX_FRAME_NUMBER
from gait_sdk.readers.text import quote

_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}$")
_LAST_DIGITS = re.compile(r"(.*[^0-9]|)([0-9]+)([^0-9/\\]*)", re.DOTALL)
_MIN_RUN = 8  # poses in a row; below this, falling frame numbers mean a shuffled file and not a new video


def number_frames(labels: Sequence[str]) -> tuple[list[str], list[int]]:
    """walk/0012.jpg is frame 12 of the video walk/. The frame is the last number that changes between labels."""
    parts = [_split(label, len(labels)) for label in labels]
    while len(parts) > 1 and len({number for _, number in parts}) == 1:
        earlier = [_LAST_DIGITS.fullmatch(video) for video, _ in parts]
        if not all(earlier):
            break
        parts = [(match[1] + match[3], _whole(match[2])) for match in earlier if match]
    return [video for video, _ in parts], [number for _, number in parts]


def _split(label: str, count: int) -> tuple[str, int]:
    label = label.strip()
    if _PLAIN_NUMBER.fullmatch(label):
        return "", _whole(label)
    match = _LAST_DIGITS.fullmatch(_EXTENSION.sub("", label)) if len(label) < 1024 else None
    if match:
        return match[1] + match[3].removesuffix("_keypoints"), _whole(match[2])
    if count == 1:
        return "", 0
    raise GaitError(f"the frame name {quote(label)} holds no number, so its place in time is unknown")


def _whole(text: str) -> int:
    number = float(text)
    if not (number.is_integer() and 0 <= number <= MAX_FRAME_NUMBER):
        raise GaitError(f"{quote(text)} is not a frame number: a whole number from 0 to 10^15 is needed")
    return int(number)


def group_rows(codes: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each code, in file order."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def split_restarts(frames: np.ndarray) -> Iterator[slice]:
    """Where numbering starts again, another video was appended. Its people must not join those of the first."""
    steps = np.diff(frames)
    restarts = (np.flatnonzero(steps < 0) + 1).tolist()
    if restarts:
        visits = np.count_nonzero(steps) + 1
        if len(frames) < _MIN_RUN * (len(restarts) + 1) or visits - len(np.unique(frames)) < _MIN_RUN:
            restarts = []
    return map(slice, [0, *restarts], [*restarts, len(frames)])


def frames_from_times(times: np.ndarray) -> np.ndarray:
    """Frame numbers for times in any unit: the usual step is one frame, and longer steps are gaps."""
    moments, which = np.unique(times, return_inverse=True)
    steps = np.diff(moments)
    if len(steps):
        steps = np.clip(np.rint(steps / np.median(steps)), 1, MAX_FRAME_NUMBER // len(steps))
    return np.concatenate([[0], np.cumsum(steps)]).astype(np.int64)[which]
