"""The one place that decides which of a row's names are its frame, time, person, and each joint's values."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from math import prod
from typing import Any, NamedTuple

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.joints import NEEDED, split_flat
from gait_sdk.poses.skeletons import is_phantom
from gait_sdk.readers.names import CONFIDENCE, OTHER, VIDEO_SUFFIX, X, Y, Z, roles_of, value_of, words
from gait_sdk.readers.nesting import MAX_POINT, MIN_FLAT, pose_start
from gait_sdk.readers.rows import Cells, Rows, probe, to_number
from gait_sdk.readers.text import quote

_NUMBER = ("id", "idx", "index")  # a joint's, in a table with a row for each that names none
Group = dict[str, dict[int | None, str]]  # joint → axis → column. The axis is None where a cell holds them all


class Poses(NamedTuple):
    joints: tuple[str, ...]  # COCO names or numbers; or one empty name, where each row holds one joint
    values: np.ndarray  # float32 [rows, joints, 2 or 3]
    third: int | None  # what the third value is called: Z, CONFIDENCE, or nothing
    labels: dict[str, Cells]  # by role


def find_labels(rows: Rows) -> dict[str, str]:
    """The column for each role: the best name, and among equals the innermost. Every video column counts."""
    found: dict[str, tuple[int, str]] = {}
    for name, cells in rows.items():
        for role, rank in roles_of(name).items():
            shape, first = probe(cells)
            if role == "video" or (role == "picture" and VIDEO_SUFFIX.search(str(first).strip())):
                role = f"video {name}"
            if (prod(shape[1:]) == 1) != (role == "joints") and rank <= found.get(role, (rank, ""))[0]:
                found[role] = rank, name
    return {role: name for role, (_, name) in found.items()}


def find_poses(rows: Rows, named: dict[str, str], flat: dict[Any, Any]) -> Iterator[tuple[str, Callable[[], Poses]]]:
    """Each group of columns that may hold a body: its name, and a function that gives its poses or fails.

    `flat` remembers how rows of bare numbers were divided, so that all of a file's are divided alike.
    """
    groups = _groups(tuple(rows))
    for (owner, name), group in groups.items():
        labels = {role: rows[column] for role, column in named.items() if role not in ("joint", "joints")}
        labels |= {"person": [owner] * len(next(iter(rows.values())))} if owner else {}
        near = [group, *(each for (whose, _), each in groups.items() if whose == owner)]
        cells = {axes[None]: probe(rows[axes[None]]) for axes in group.values() if None in axes}
        lists = [column for column, (shape, _) in cells.items() if len(shape) > 1]
        joints = {j: axes for j, axes in group.items() if {X, Y} <= axes.keys() or (j and lists and None in axes)}
        if len(numbered := sorted(filter(str.isdigit, group), key=int)) >= MIN_FLAT and not joints:
            columns = [group[number][None] for number in numbered if None in group[number]]
            yield name, partial(_from_arrays, rows, rows.numbers, columns, [], labels, flat)
        elif len(joints) >= 4:
            yield name, partial(_from_joints, rows, {j: axes for j, axes in joints.items() if j}, near, labels)
        elif "" in joints and len(probe(rows[joints[""][X]])[0]) > 1:
            yield name, partial(_from_arrays, rows, rows.arrays, [joints[""][X], joints[""][Y]], near, labels, flat)
        elif "" in joints and (joint := named.get("joint") or next((n for n in rows if words(n) in _NUMBER), None)):
            labels = {role: cells for role, cells in labels.items() if named.get(role) != joint}
            yield name, partial(_from_joints, rows, {"": joints[""]}, near, labels | {"joint": rows[joint]})
        for column, (shape, first) in cells.items():
            if pose_start(shape[1:]) == 0 and not isinstance(first, bool) and to_number(first) is not None:
                yield words(column), partial(_from_arrays, rows, rows.arrays, [column], near, labels, flat)


@lru_cache(64)
def _groups(names: tuple[str, ...]) -> dict[tuple[str, str], Group]:
    groups: dict[tuple[str, str], Group] = defaultdict(dict)
    for name in names:
        owner, group, joint, axis = value_of(name)
        if not OTHER.search(group) and not name.startswith("#"):
            first = groups[owner, group].setdefault(joint, {}).setdefault(axis, name)
            if first != name and joint and axis in (X, Y):
                raise InputError(f"two columns hold the same value: {quote(first)}, {quote(name)}")
    return groups


def _confidences(joint: str, groups: list[Group]) -> Iterator[str]:
    """Columns such as `nose_conf` beside `nose_x_px`, or `scores` beside `keypoints`."""
    return (group[joint][CONFIDENCE] for group in groups if CONFIDENCE in group.get(joint, ()))


def _from_joints(rows: Rows, joints: Group, near: list[Group], labels: dict[str, Cells]) -> Poses:
    """From a column for each value of a joint, or a cell for each joint."""
    if any(joint in NEEDED for joint in joints):
        joints = {joint: axes for joint, axes in joints.items() if not joint.isdigit()}
    points = []
    for joint, axes in joints.items():
        if {X, Y} <= axes.keys():
            columns, third = [rows.numbers(axes[X]), rows.numbers(axes[Y])], None
        else:
            cell = rows.arrays(axes[None])
            point, third = _by_place(cell[:, None] if cell.ndim == 2 else np.full((len(cell), 1, 2), np.nan))
            columns = list(point[:, 0].T)
        if extra := next(_confidences(joint, near), axes.get(Z)):
            columns, third = [*columns[:2], rows.numbers(extra)], value_of(extra).axis
        points.append((columns, third))
    third = max((third for _, third in points), key=lambda third: third or 0)
    values = np.ones((len(joints), max(len(columns) for columns, _ in points), len(columns[0])), np.float32)
    for place, (columns, called) in enumerate(points):
        values[place, : len(columns) if called == third else 2] = columns if called == third else columns[:2]
    return Poses(tuple(joints), values.transpose(2, 0, 1), third, labels)


def _from_arrays(rows: Rows, read: Any, names: list[str], near: list[Group], labels: Any, flat: Any) -> Poses:
    """From joints without names: a pose in each cell, or its x and y in two cells, or its numbers side by side."""
    arrays = list(map(read, names))
    if len({array.shape for array in arrays}) != 1 or not 2 <= arrays[0].ndim + (len(names) > 1) <= 3:
        raise InputError(f"the numbers in {', '.join(map(quote, names[:2]))} do not make [joints, 2 or 3]")
    values = np.stack(arrays, axis=-1) if len(names) > 1 else arrays[0]
    if values.ndim == 2:
        key = names[0], values.shape[1]
        before, count, size, is_sure = flat[key] if key in flat and flat[key][-1] else split_flat(values)
        flat[key], labels = (before, count, size, is_sure), labels | {"first": values[:, 0]} if before else labels
        values = values[:, before : before + count * size].reshape(-1, count, size)
    points, third = _by_place(values if values.shape[2] <= MAX_POINT else values.transpose(0, 2, 1))
    for name in _confidences("", near):
        if prod(probe(rows[name])[0][1:]) == points.shape[1] and (scores := rows.arrays(name)).ndim == 2:
            points, third = np.concatenate([points[..., :2], scores[..., None]], axis=-1), CONFIDENCE
            if prod(probe(rows.get(box := name.replace("keypoint_scores", "bbox"), []))[0][1:]) == 4:
                points[is_phantom(scores, rows.arrays(box))] = np.nan
            break
    return Poses(tuple(map(str, range(points.shape[1]))), points.astype(np.float32, copy=False), third, labels)


def _by_place(points: np.ndarray) -> tuple[np.ndarray, int | None]:
    """[N, J, C] without names: x, y and a third value, or MediaPipe's x, y, z and visibility. J's number may lead."""
    if min(points.shape[1:]) > 2 and (points[:: len(points) // 64 + 1, :, 0] == range(points.shape[1])).all(1).any():
        points = points[..., 1:]
    return (points[..., [0, 1, 3]], CONFIDENCE) if points.shape[2] > 3 else (points, None)
