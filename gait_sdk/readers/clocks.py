"""Times as people write them: in a column, or in the names of pictures."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.readers.rows import to_number
from gait_sdk.readers.text import quote

_DATE = r"(?<![0-9])([12][0-9]{3})[-_./]?([01][0-9])[-_./]?([0-3][0-9])[^0-9]{0,4}"
_TIME = re.compile(rf"(?:{_DATE})?(?:([0-9]{{1,2}}):)?([0-9]{{1,2}}):([0-9]{{2}})(?:[.,:]([0-9]+))?")
_STAMP = re.compile(_DATE + r"([0-9]{2})[-_.:]?([0-9]{2})[-_.:]?([0-9]{2})(?:[-_.,:]?([0-9]+))?")
_UNDATED = re.compile(r"()()()(?<![0-9])([0-9]{2})[-_.:]?([0-9]{2})[-_.:]?([0-9]{2})[-_.,:]([0-9]+)[^0-9]*$")
_EPOCH = re.compile(r"(?<![0-9])(1[0-9]{9})[._]?([0-9]{1,9})(?![0-9])")
_ELAPSED = re.compile(r"(?<![0-9])(?:([0-9]{1,9}\.[0-9]+)s?|([0-9]{1,12})_?ms)$")
_SHORTEST_STEP = 1 / 250


def read_times(values: Sequence[Any], strict: bool) -> tuple[np.ndarray, bool]:
    """Times as numbers, and whether they were written as a clock shows them, which makes them seconds."""
    times, is_dated = [], False
    for value in values:
        time = None if isinstance(value, str) and "_" in value else to_number(value, ",")  # float() skips those
        if time is None and (match := _TIME.search(text := str(value)[:100]) or _STAMP.search(text)):
            time, is_dated = _seconds(match), True
        if time is None and strict:
            raise InputError(f"{quote(value)} is no time: give a number, or a date as 2026-01-02T10:00:00.033")
        times.append(time)
    return np.array(times, float), is_dated


def times_in_names(names: list[str], last_numbers: np.ndarray) -> np.ndarray | None:
    """The seconds, where a clock names the pictures. Unlike a count after a date, it runs on into the next second."""
    for times in _readings(names):
        moments = np.unique(times)
        steps, crosses = np.diff(moments), np.diff(moments // 1) > 0
        if len(moments) > max(1, len(names) / 2) and (usual := np.median(steps)) > _SHORTEST_STEP:
            runs_on = crosses.any() and np.median(steps[crosses]) < 3 * usual
            if runs_on or (not crosses.any() and np.median(np.diff(np.sort(last_numbers))) > 10):
                return times
    return None


def without_running_stamps(names: list[str]) -> list[str]:
    """Names that hold a count beside the time in whole seconds, with the count alone. Others stay as they are."""
    if not all(map(_STAMP.search, names)):
        return names
    stamps = [match for name in names if (match := _STAMP.search(name))]
    bare = [stamp.string[: stamp.start()] + stamp.string[stamp.end(6) :] for stamp in stamps]
    steps = np.diff(np.unique(np.floor(list(map(_seconds, stamps)))))
    return bare if len(steps) and np.median(steps) == 1 and len(set(bare)) == len(names) else names


def _readings(names: list[str]) -> Iterator[np.ndarray]:
    for pattern, seconds in (
        (_STAMP, _seconds),
        (_EPOCH, lambda match: float(f"{match[1]}.{match[2]}")),
        (_UNDATED, _seconds),
        (_ELAPSED, lambda match: float(match[1] or int(match[2]) / 1000)),
    ):
        if all(map(pattern.search, names)):
            yield np.array([seconds(pattern.search(name)) for name in names])


def _seconds(match: Any) -> float:
    year, month, day, hours, minutes, seconds = (int(part or 0) for part in match.groups()[:6])
    days = 0
    with suppress(ValueError):
        days = date(year, month, day).toordinal() - date(2020, 1, 1).toordinal()
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds + float(f"0.{match[7] or 0}")
