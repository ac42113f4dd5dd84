"""Sorting a file's poses into videos, frames and people, by their labels or else by their places in its lists."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.anatomy import SMOOTH, change
from gait_sdk.poses.timing import Clock, is_even, place_in_time
from gait_sdk.readers.clocks import read_times
from gait_sdk.readers.contents import Detections
from gait_sdk.readers.numbering import number_frames, split_restarts
from gait_sdk.readers.rows import LISTS, Cells, to_number
from gait_sdk.tracking.tracker import MAX_PEOPLE

_NO_ID = -1
_MANY = 8  # rows, from which a pattern is no accident


class Label(NamedTuple):
    values: Sequence[Any]  # each once
    codes: np.ndarray  # [N]

    def text(self) -> list[str]:
        return ["" if value is None or value != value else str(value).strip() for value in self.values]

    def numbers(self) -> np.ndarray:
        """For each value: NaN if it is empty, and infinite if it is text."""
        return np.array([np.inf if (number := to_number(value, ",")) is None else number for value in self.values])

    def folded(self) -> np.ndarray:
        """The codes, with spellings of one name made the same."""
        return encode([unicodedata.normalize("NFKC", t).casefold().rstrip(".") for t in self.text()], {})[self.codes]

    def changes(self) -> int:
        return int(np.count_nonzero(np.diff(self.codes)))


def encode(cells: Cells, codes: dict[Any, int]) -> np.ndarray:
    """A number for each cell, the same for equal cells. `codes` gains the new ones."""
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    try:
        fresh = [cell for cell in dict.fromkeys(cells) if cell not in codes]
    except TypeError:  # ids come as 3, [3] and [[3.0]]
        return encode([next(iter(c), None) if isinstance(c, (*LISTS, dict)) else c for c in cells], codes)
    codes.update(zip(fresh, range(len(codes), len(codes) + len(fresh)), strict=True))
    return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))


def combine(columns: list[np.ndarray], count: int) -> np.ndarray:
    """One code for each combination of codes."""
    key = np.zeros(count, np.int64)
    for codes in filter(np.any, columns):
        key = np.unique(key * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    return key


def one_number(values: Iterable[Any]) -> float | None:
    """The one positive number among the values. A column of rates that varies holds the speed of processing."""
    parts = (f"{value}/1".split("/")[:2] if isinstance(value, str) else (value, 1) for value in values)  # 30000/1001
    fractions = ((to_number(above, ","), to_number(below)) for above, below in parts)
    found = {above / below for above, below in fractions if above and below and 0 < above / below < np.inf}
    return found.pop() if len(found) == 1 else None


class Recordings:
    def __init__(self, keypoints: np.ndarray, labels: dict[str, Label], tick: float | None, format: str) -> None:
        self._keypoints, self._labels, self._tick, self._format = keypoints, labels, tick, format
        self._seen = np.flatnonzero(keypoints.reshape(len(keypoints), -1).any(axis=1))
        self._blank = Label([None], np.zeros(len(keypoints), int))
        self._lists = sorted(role for role in labels if role[0] == "#")
        self._varied = [role for role in self._lists if labels[role].changes()]

    def videos(self, stored_fps: float | None, fps: float | None) -> Iterator[Detections]:
        labels = self._labels
        if "person" in labels and self._counts_rows(labels["person"]):
            labels.setdefault("index", labels.pop("person"))
        role = next(filter(self._tells_time, ("frame", "picture", "time", "first", "index")), None) or self._by_place()
        is_walk = role.endswith("array") and role in self._varied[-1:]  # an array of one walk is a track as it stands
        rows = np.arange(len(self._keypoints)) if is_walk else self._seen
        frames, clock = self._moments(role, rows)
        if not np.isfinite(ticks := clock.times if frames is None and clock else frames)[rows].all():
            raise InputError("a pose has no time, or no whole frame number")
        groups, ids, rates = self._groups(role, is_walk), self._ids(), labels.get("fps", self._blank)
        key = combine([group.folded()[rows] for group in groups], len(rows))
        videos = np.split(rows[np.argsort(key, kind="stable")], np.cumsum(np.bincount(key))[:-1]) if len(rows) else []
        for count, own in enumerate(same[part] for same in videos for part in split_restarts(ticks[same])):
            stored = one_number(rates.values[code] for code in np.unique(rates.codes[own])) or stored_fps
            numbers = None if frames is None else frames[own].astype(np.int64)
            numbers, rate = place_in_time(numbers, clock and clock._replace(times=clock.times[own]), stored, fps)
            people = ids[own] if ids[own].max() > _NO_ID else None
            is_track = (is_walk or "GaitGraph" in self._format) and len(np.unique(numbers)) == len(numbers)
            poses = self._keypoints if len(own) == len(self._keypoints) else self._keypoints[own]
            name = " ".join(text[codes[own[0]]] for text, codes in groups).strip(" ./\\_-")
            track_id = int(people[0]) if is_track and people is not None else None
            yield Detections(numbers, poses, people, name, rate, is_track, track_id, recording=count)

    def _counts_rows(self, label: Label, crowd: int = 1) -> bool:
        """Whether the label is new in every row or every few, so that it groups nothing."""
        return len(label.codes) >= _MANY and len(label.values) * (crowd + 0.5) > len(label.codes) + 1

    def _tells_time(self, role: str) -> bool:
        if (label := self._labels.get(role)) is None:
            return False
        if role in ("first", "index"):  # the number that leads a bare row, or an index, must advance as frames do
            steps = np.diff(np.nan_to_num(label.numbers(), posinf=0)[label.codes[self._seen]])
            advances = (steps > 0).any() and (is_even(steps[steps != 0], 0.6) or (role == "index" and steps.min() > 0))
            is_free = role == "first" or "person" not in self._labels
            return bool(advances and is_free and (steps.min() == 0 or self._is_one_person()))
        same = np.flatnonzero(np.diff(label.codes) == 0)
        shared = 0.4 if role == "time" else 1 - 1 / _MANY  # of the rows; a clock may show only tenths of a second
        if len(same) < len(label.codes) * shared or self._varied[-1:] == [] or "people" in self._varied[-1]:
            return True
        if not 0 < change(self._keypoints, same, same + 1) < SMOOTH / 2:
            return bool(label.changes()) or len(self._varied) < 2
        # Its rows are one person moving, so it is a coarse clock, or labels a walk by its date or file name.
        self._labels[f"video {role}" if len(self._varied) > 1 or role != "time" else "coarse"] = self._labels.pop(role)
        return False

    def _by_place(self) -> str:
        """With no frames or times, one list is time: the one that says so, or along which poses change least."""
        lists = [role for role in self._varied if not role.endswith("people")]
        lists = [role for role in lists if role.endswith("frames")] or lists
        role = min(reversed(lists), key=self._change_along) if len(lists) > 1 else next(iter(lists), "")
        if self._varied == [role] and not role.endswith("array"):
            if (ids := self._ids()).min() < ids.max():  # each person's rows follow one another
                order, places = np.argsort(ids, kind="stable"), np.empty(len(ids), int)
                places[order] = np.arange(len(ids)) - np.searchsorted(ids[order], ids[order])
                self._labels[role] = Label(range(len(ids)), places)
            elif not (self._is_one_person() and len(ids) >= _MANY) and "frames" not in role and len(ids) <= MAX_PEOPLE:
                role = ""
        self._labels[""] = Label([0], self._blank.codes)  # the people of one picture
        return role

    def _change_along(self, role: str) -> float:
        rows = self._seen[:100_000]
        others = combine([self._labels[other].codes[rows] for other in self._varied if other != role], len(rows))
        order = np.argsort(others, kind="stable")
        pairs = np.flatnonzero(np.diff(others[order]) == 0)
        return change(self._keypoints, rows[order[pairs]], rows[order[pairs + 1]]) or np.inf

    def _is_one_person(self) -> bool:
        """Whether each row follows from the last. It is an error if they follow from one a few rows back."""
        lags = range(1, min(_MANY, max(1, len(self._seen) // _MANY)) + 1)
        lag = next((n for n in lags if change(self._keypoints, self._seen[:-n], self._seen[n:]) < SMOOTH), 0)
        if lag > 1:
            raise InputError(
                f"the rows show {lag} people in turn, and nothing says which belong to one frame: "
                "add a frame column, or keep a file for each frame"
            )
        return lag == 1

    def _moments(self, role: str, rows: np.ndarray) -> tuple[Any, Clock | None]:
        """Each pose's frame number and the clock's time, as far as there are any."""
        (values, codes), frames, clock = self._labels[role], None, None
        if role not in ("frame", "picture") and any((to_number(value) or 0) % 1 > 0 for value in values[:9]):
            role, self._labels["time"] = "time", self._labels[role]
        if "time" in self._labels:
            times, is_dated = read_times(self._labels["time"].values, strict=role == "time")
            is_live = role == "time" and "lines" in self._format  # as `gait watch` reads them
            kind: Any = "declared" if self._tick else "live" if is_live else "dated" if is_dated else "bare"
            clock = Clock(times[self._labels["time"].codes], 1.0 if is_dated else self._tick, kind)
        if role != "time":
            used, table = np.flatnonzero(np.bincount(codes[rows])), np.full(len(values), np.nan)
            prefixes, table[used], is_clock = number_frames([values[code] for code in used.tolist()])
            frames, clock = (None, Clock(table[codes], 1.0, "live")) if is_clock else (table[codes], clock)
            if len(set(prefixes)) > 1:
                self._labels["prefix"] = Label(prefixes, np.searchsorted(used, codes).clip(max=len(used) - 1))
        return frames, clock

    def _groups(self, clock: str, is_walk: bool) -> list[Label]:
        """The labels that tell videos or walks apart. The numbers that key whole tracks are taken for ids instead."""
        labels = self._labels
        groups = [labels[r] for r in labels if r == "prefix" or (r[:5] == "video" and not self._counts_rows(labels[r]))]
        if "picture" in labels and clock != "picture" and not self._counts_rows(labels["picture"], _MANY):
            groups.append(labels["picture"])
        for role in self._lists[: self._lists.index(clock) if clock in self._lists else -1]:
            if 0 < 2 * labels[role].changes() < labels[clock].changes():
                is_keyed = "keyed" in role
                if is_keyed and "".join(labels[role].text()).isdigit() and "person" not in labels and not is_walk:
                    labels["person"] = labels[role]
                elif is_keyed or is_walk or "person" not in labels:
                    groups.append(labels[role])
        return [Label(label.text(), label.codes) for label in groups]

    def _ids(self) -> np.ndarray:
        """The file's own ids where they are whole numbers, and otherwise their order of appearance."""
        label = self._labels.get("person", self._blank)
        numbers = label.numbers()
        if not (np.isnan(numbers) | ((np.abs(numbers) < 2**53) & (np.floor(numbers) == numbers))).all():
            numbers = np.where(np.isnan(numbers), np.nan, encode(label.text(), {}))
        return np.fmax(numbers, _NO_ID).astype(np.int64)[label.codes]
