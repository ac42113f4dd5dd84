"""Tables of poses: a row for each person in a frame, or for each joint."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.collector import Collector
from gait_sdk.readers.contents import Contents
from gait_sdk.readers.csv_header import CONFIDENCE, GAITGRAPH, Header, X, Y, Z
from gait_sdk.readers.csv_table import Row, Table
from gait_sdk.readers.joints import pick_joints, positions_by_name
from gait_sdk.readers.text import open_text, quote, some

_MAX_CONFIDENCE = 1.5  # heat maps overshoot 1 a little
_MAX_JOINTS = 600  # MediaPipe's face, hands and body together have 543

Label = tuple[str, str, str, float | None]  # frame, person, group, time


def read_csv(path: Path) -> Contents:
    collector = Collector()
    with open_text(path) as stream:
        table = Table(stream)
        header, labeller = table.header, _Labeller(table)
        joints = (_read_pose_rows if header.joint is None else _read_joint_rows)(table, labeller, collector)
    _choose_confidence(collector.blocks, header)
    videos = collector.videos(header.frame is not None or header.time is None, header.seconds_per_tick, labeller.rates)
    if header.format == GAITGRAPH:  # there, a folder of pictures is one person's walk
        videos = [replace(video, is_track=len(np.unique(video.frames)) == len(video.frames)) for video in videos]
    notes = [f"skipped rows with the wrong number of columns, at line {some(table.malformed)}"]
    return Contents(header.format, videos, joints, notes=tuple(notes if table.malformed else ()))


class _Labeller:
    """Says whose pose each row holds, and when."""

    def __init__(self, table: Table) -> None:
        self.rates: dict[str, float] = {}  # by group
        self._table = table
        self._counts: Counter[tuple[str, str]] = Counter()
        self._group = ""

    def labels(self, block: list[Row], seen: np.ndarray) -> Iterator[Label]:
        """One label for each row that is `seen`. The others still count as time in a table without frame numbers."""
        header, filled = self._table.header, [block[index] for index in np.flatnonzero(seen)]
        rates = iter(() if header.fps is None else self._table.numbers(filled, [header.fps])[:, 0].tolist())
        timed = header.time is not None and (header.frame is None or header.seconds_per_tick)
        times = iter(self._table.numbers(filled, [header.time or 0])[:, 0].tolist() if timed else ())
        for (line, row), is_seen in zip(block, seen.tolist(), strict=True):
            person = "" if header.person is None else row[header.person].strip()
            if is_seen and header.groups:
                self._group = " ".join(row[column].strip() for column in header.groups)
            if header.frame is not None:
                frame = row[header.frame]
            elif timed:
                frame = "0"
            else:
                frame = str(self._counts[self._group, person])
                self._counts[self._group, person] += 1
            if is_seen:
                time, rate = next(times, None), next(rates, math.nan)
                if not math.isnan(rate) and self.rates.setdefault(self._group, rate) != rate:
                    raise GaitError(f"line {line}: the fps column changes within one video, to {rate:g}")
                if not frame.strip() or (time is not None and not math.isfinite(time)):
                    raise GaitError(f"line {line} has a pose but no frame number or time")
                yield frame, person, self._group, time


def _values(table: Table, block: list[Row], columns: np.ndarray) -> np.ndarray:
    """float32 [rows, *columns.shape], with NaN where there is no column."""
    values = np.full((len(block), *columns.shape), np.nan, np.float32)
    with np.errstate(over="ignore"):
        values[:, columns >= 0] = table.numbers(block, columns[columns >= 0].tolist())
    return values


def _read_pose_rows(table: Table, labeller: _Labeller, collector: Collector) -> int:
    people, columns = list(table.header.poses), np.stack(list(table.header.poses.values()))
    columns[columns[..., CONFIDENCE] >= 0, Z] = -1  # not worth parsing: z only ever stands in for a confidence
    for block in table.blocks():
        poses = _values(table, block, columns)
        present = np.isfinite(poses[..., X]).any(axis=2)
        seen = present.any(axis=1)
        for (frame, person, group, time), who in zip(labeller.labels(block, seen), present[seen].tolist(), strict=True):
            for name, is_present in zip(people, who, strict=True):
                if is_present:
                    collector.label(frame, name or person, group, time)
        collector.blocks.append(poses[present])
    return table.header.joints


def _read_joint_rows(table: Table, labeller: _Labeller, collector: Collector) -> int:
    pose_codes: dict[Label, int] = {}
    joint_codes: dict[str, int] = {}
    parts = []
    for block in table.blocks():
        values = _values(table, block, table.header.poses[""][0])
        seen = np.isfinite(values[:, X])
        poses = [pose_codes.setdefault(label, len(pose_codes)) for label in labeller.labels(block, seen)]
        names = (block[index][1][table.header.joint or 0].strip() for index in np.flatnonzero(seen))
        joints = [joint_codes.setdefault(name, len(joint_codes)) for name in names]
        parts.append((np.array(poses, np.int32), np.array(joints, np.int16), values[seen]))
        if len(joint_codes) > _MAX_JOINTS:
            break
    if not pose_codes:
        return 0
    positions = positions_by_name(list(joint_codes))
    for label in pose_codes:
        collector.label(*label)
    pose, joint, values = (np.concatenate(part) for part in zip(*parts, strict=True))
    keypoints = np.full((len(pose_codes), len(positions), 4), np.nan, np.float32)
    for index, position in enumerate(positions):
        rows = joint == position
        if len(np.unique(pose[rows])) < rows.sum():
            name = quote(list(joint_codes)[position])
            raise GaitError(f"the joint {name} appears twice in one frame: several people need a person_id column")
        keypoints[pose[rows], index] = values[rows]
    collector.blocks.append(keypoints)
    return len(joint_codes)


def _choose_confidence(blocks: list[np.ndarray], header: Header) -> None:
    """[n,17,4] → [n,17,3] in place. Some GaitGraph files call the confidence z; elsewhere z is depth."""
    columns = next(iter(header.poses.values()))
    in_range = not any(((block[..., Z] < 0) | (block[..., Z] > _MAX_CONFIDENCE)).any() for block in blocks)
    z_is_confidence = (columns[:, Z] >= 0) & (in_range and any((block[..., Z] > 0).any() for block in blocks))
    for index, block in enumerate(blocks):
        stand_in = np.where(z_is_confidence, block[..., Z], 1)
        block[..., Z] = np.where(columns[:, CONFIDENCE] >= 0, block[..., CONFIDENCE], stand_in)
        blocks[index] = pick_joints(block[..., [X, Y, Z]])
