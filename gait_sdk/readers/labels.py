"""Ultralytics label files. A row is: class, box (4), keypoints from 0 to 1, then perhaps a score and a track id."""

import re
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.collector import BLOCK, Collector
from gait_sdk.readers.contents import Contents
from gait_sdk.readers.joints import pick_joints, wrong_joints
from gait_sdk.readers.text import lines, open_text
from gait_sdk.tracking.tracker import MAX_PEOPLE

_ROW = re.compile(r"\s*[0-9]+(\.0*)?(\s+([-+.,0-9eE]+|nan)){5}")


def holds_labels(path: Path) -> bool:
    with open_text(path) as stream:
        return bool(_ROW.match(next((line for line in lines(stream) if _is_row(line)), "")))


def _is_row(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


class Labels:
    """The rows of one label file, or of a folder of them."""

    def __init__(self) -> None:
        self._collector = Collector()
        self._poses: list[list[float]] = []
        self._values = 0  # for each joint: 2, or 3 with a confidence

    def add_file(self, path: Path) -> None:
        before = len(self._collector)
        with open_text(path) as stream:
            for number, line in enumerate(lines(stream), 1):
                if len(self._collector) - before > MAX_PEOPLE:
                    raise GaitError(f"more than {MAX_PEOPLE:,} rows, though a label file holds one frame")
                if _is_row(line):
                    try:
                        self._add_row(path.name, line.split()[5:])
                    except (ValueError, GaitError) as error:
                        raise GaitError(f"line {number}: {str(error)[:400]}") from error

    def contents(self, format: str) -> Contents:
        self._pack()
        return Contents(format, self._collector.videos(), 17)

    def _add_row(self, frame: str, cells: list[str]) -> None:
        values, extras = divmod(len(cells), 17)
        if self._values and (values != self._values or extras > 2):
            raise GaitError(f"cut off or malformed: {len(cells)} values after the box, and {17 * self._values} before")
        if values not in (2, 3) or extras > 2:
            raise wrong_joints(f"{len(cells)} values after the box, which is {len(cells) // 3} joints")
        self._values = values
        # One extra value is a score or an id, and only an id is a whole number.
        person = cells[-1] if extras and float(cells[-1]).is_integer() else ""
        self._poses.append(list(map(float, cells[: 17 * values])))
        self._collector.label(frame, person)
        if len(self._poses) == BLOCK:
            self._pack()

    def _pack(self) -> None:
        if self._poses:
            poses = pick_joints(np.array(self._poses).reshape(-1, 17, self._values))
            if np.median(poses[..., :2].max(axis=(1, 2))) > 2:
                raise GaitError("rows of numbers, but not Ultralytics labels, whose coordinates run from 0 to 1")
            self._collector.blocks.append(poses)
            self._poses = []
