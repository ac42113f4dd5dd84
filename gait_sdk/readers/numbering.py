"""Turning a file's labels for its frames into videos, frame numbers and times."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.timing import MAX_FRAME_NUMBER
from gait_sdk.readers.clocks import times_in_names, without_running_stamps
from gait_sdk.readers.text import quote

_EXTENSION = re.compile(r"(_keypoints|_[a-z]+\.rf\.[0-9a-f]{32})?(\.[A-Za-z][A-Za-z0-9]{1,3})+$", re.MULTILINE)
_LAST_DIGITS = re.compile(r"^(.*[^0-9\n]|)([0-9]+)([^0-9/\\\n]*)$", re.MULTILINE)
_LEAST_EPOCH = 10**12  # as milliseconds since 1970
_MIN_RUN = 8  # poses in a row; below this, falling frame numbers mean a shuffled file and not a new video


def number_frames(labels: Sequence[Any]) -> tuple[list[str], np.ndarray, bool]:
    """Each label's video and frame: walk/0012.jpg is frame 12 of walk/. The frame is the last number that changes.

    Bare numbers have no videos. Pictures that are named by the clock give seconds instead, and then True.
    """
    try:
        videos, numbers = list[str](), np.array(labels, float)
    except (ValueError, OverflowError):
        text = "\n".join(map(str.strip, map(str, labels)))
        if text.count("\n") >= len(labels) or max(map(len, text.split("\n"))) > 1024:
            raise InputError("a frame's name is very long, or has several lines") from None
        videos, numbers = _last_numbers(names := _EXTENSION.sub("", text).split("\n"), labels)
        if (times := times_in_names(names, numbers)) is not None:
            return [], times, True
        if (bare := without_running_stamps(names)) is not names:
            videos, numbers = _last_numbers(bare, labels)
        while len(numbers) > 1 and not np.ptp(numbers) and all(map(_LAST_DIGITS.match, videos)):
            videos, numbers = _last_numbers(videos, labels)
    else:
        is_epoch = len(numbers) and (numbers >= _LEAST_EPOCH).all()
        if is_epoch and (times := times_in_names([f"{number:.0f}" for number in numbers], numbers)) is not None:
            return [], times, True
    if (wrong := (numbers < 0) | (numbers > MAX_FRAME_NUMBER) | (np.floor(numbers) < numbers)).any():
        found = quote(labels[int(wrong.argmax())])
        raise InputError(f"{found} cannot be a frame: a whole frame number from 0 to 10^15 is needed")
    return videos, numbers, False


def _last_numbers(names: list[str], labels: Any) -> tuple[list[str], np.ndarray]:
    parts = _LAST_DIGITS.findall("\n".join(names)) or [("", "0", "")]
    if len(parts) < len(names):
        label = next(label for name, label in zip(names, labels, strict=True) if not _LAST_DIGITS.match(name))
        raise InputError(f"the frame name {quote(label)} holds no number, so its place in time is unknown")
    return [before + after for before, _, after in parts], np.array([digits for _, digits, _ in parts], float)


def split_restarts(frames: np.ndarray) -> Iterator[slice]:
    """Where numbering starts again, another video was appended. Its people must not join those of the first."""
    steps = np.diff(frames)
    restarts = (np.flatnonzero(steps < 0) + 1).tolist()
    if restarts:
        visits = np.count_nonzero(steps) + 1
        if len(frames) < _MIN_RUN * (len(restarts) + 1) or visits - len(np.unique(frames)) < _MIN_RUN:
            restarts = []
    return map(slice, [0, *restarts], [*restarts, len(frames)])
