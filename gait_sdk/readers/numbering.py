"""Turning a file's labels for its frames into videos, frame numbers and times."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.timing import MAX_FRAME_NUMBER
from gait_sdk.readers.rows import to_number
from gait_sdk.readers.text import quote

_EXTENSION = re.compile(r"(_keypoints)?(\.[A-Za-z][A-Za-z0-9]{1,3})+$", re.MULTILINE)
_LAST_DIGITS = re.compile(r"^(.*[^0-9\n]|)([0-9]+)([^0-9/\\\n]*)$", re.MULTILINE)
_DATE = r"(?<![0-9])([12][0-9]{3})[-_./]?([01][0-9])[-_./]?([0-3][0-9])[^0-9]{0,3}"
_DATED_NAME = re.compile(_DATE + r"([0-9]{2})[-_.:]?([0-9]{2})[-_.:]?([0-9]{2})[-_.,:]?([0-9]+)")
_EPOCH_NAME = re.compile(r"(?<![0-9])(1[0-9]{9})[._]?([0-9]{1,9})(?![0-9])")
_TIME = re.compile(rf"(?:{_DATE})?(?:([0-9]{{1,2}}):)?([0-9]{{1,2}}):([0-9]{{2}})(?:[.,:]([0-9]+))?")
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
        if len(names) > 1 and not 0 < np.median(np.diff(np.sort(numbers))) <= 10:
            if all(dated := [_DATED_NAME.search(name) for name in names]):
                return [], np.array(list(map(_seconds, dated))), True
            if all(epochs := [_EPOCH_NAME.search(name) for name in names]):
                return [], np.array([f"{match[1]}.{match[2]}" for match in epochs if match], float), True
        while len(numbers) > 1 and not np.ptp(numbers) and all(map(_LAST_DIGITS.match, videos)):
            videos, numbers = _last_numbers(videos, labels)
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


def _seconds(match: Any) -> float:
    year, month, day, hours, minutes, seconds = (int(part or 0) for part in match.groups()[:6])
    days = 0
    with suppress(ValueError):
        days = date(year, month, day).toordinal() - date(2020, 1, 1).toordinal()
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds + float(f"0.{match[7] or 0}")


def read_times(values: Sequence[Any], strict: bool) -> tuple[np.ndarray, bool]:
    """Times as numbers, and whether they were written as a clock shows them, which makes them seconds."""
    times, is_dated = [], False
    for value in values:
        time = to_number(value, ",")
        if time is None and (match := _TIME.search(str(value)[:100])):
            time, is_dated = _seconds(match), True
        if time is None and strict:
            raise InputError(f"{quote(value)} is no time: give a number, or a date as 2026-01-02T10:00:00.033")
        times.append(time)
    return np.array(times, float), is_dated


def split_restarts(frames: np.ndarray) -> Iterator[slice]:
    """Where numbering starts again, another video was appended. Its people must not join those of the first."""
    steps = np.diff(frames)
    restarts = (np.flatnonzero(steps < 0) + 1).tolist()
    if restarts:
        visits = np.count_nonzero(steps) + 1
        if len(frames) < _MIN_RUN * (len(restarts) + 1) or visits - len(np.unique(frames)) < _MIN_RUN:
            restarts = []
    return map(slice, [0, *restarts], [*restarts, len(frames)])
