"""Nested objects and lists → rows. An object's fields become columns, and a list's items rows of their own.

The work goes a column at a time, so that Python loops over the names and not over the records.
"""

import re
from collections.abc import Iterator
from itertools import chain, compress, islice, repeat
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.readers.names import CONFIDENCE, OTHER, PEOPLE, PICTURE_SUFFIX, POSE, X, roles_of, value_of, words
from gait_sdk.readers.rows import LISTS, NESTED, Cells, Rows, printed_list, probe, to_number
from gait_sdk.readers.text import quote

MAX_POINT = 5  # numbers for one joint: MediaPipe's x, y, z, visibility and presence
MIN_FLAT = 24  # numbers in a pose: x and y of the limbs
_MAX_CELLS = 5_000_000  # of one piece, whose objects may share no keys
_FRAME_KEY = re.compile(rf"(frame|image|img)[\W_]*[0-9]+$|{PICTURE_SUFFIX.pattern}", re.IGNORECASE)
_LABELS = {"frame", "picture", "time", "person"}
_PRINTED = re.compile(r"^\s*([\w.]*\(|[\[{]|[-+.0-9]+[,; ]+[-+.0-9])")
_NO_DIGITS = str.maketrans("", "", "0123456789")


class Part(list[Any]):
    """Some items of a list that is too long to hold whole."""

    def __init__(self, items: Any, start: int = 0) -> None:
        super().__init__(items)
        self.start, self.packed = start, 0  # the first item's place, and how many were made arrays


def unnest(rows: Rows) -> Iterator[Rows]:
    """`rows` with only numbers, text and single poses in its cells, and then the rows of the lists that it held."""
    columns: dict[str, Cells] = {}
    lists, todo, depth = [], list(rows.items()), sum(name.startswith("#") for name in rows)
    for name, cells in todo:  # which grows
        shape, first = probe(cells)
        if isinstance(first, str) and len(shape) == 1 and _holds_text_lists(name, cells):
            shape, first = probe(cells := list(map(printed_list, cells)))
        if isinstance(first, str) and len(shape) > 2 and 2 < shape[-1] <= MAX_POINT + 1 and to_number(first) is None:
            shape, first = probe(cells := _led_by_names(cells, len(shape) - 2))
        if not isinstance(first, dict):
            columns[name] = cells
        elif OTHER.search(words(name)):
            continue
        elif len(shape) == 2 and is_point(first) and value_of(name).joint[:1].isalpha():  # one joint, frame by frame
            paths = [cell if isinstance(cell, list) else [] for cell in cells]
            todo += [(f"{name}/{k}", [[p.get(k) if type(p) is dict else p for p in s] for s in paths]) for k in first]
        elif len(shape) == 2 and is_point(first):
            todo.append((name, _by_joint(cells, name)))
        elif len(shape) > 1:
            lists.append((name, [cell if isinstance(cell, LISTS) else [] for cell in cells]))
        elif _is_column(name, first):
            todo.append((name, [list(cell.values()) if isinstance(cell, dict) else None for cell in cells]))
            columns.setdefault("index", [list(cell) if isinstance(cell, dict) else None for cell in cells])
        else:
            objects = cells if set(map(type, cells)) == {dict} else [c if type(c) is dict else {} for c in cells]
            fields = _fields(name, objects, lists, not depth)
            own = {"joint", "person", "index"} if is_point(first) else set()  # a joint's name and id label no row
            todo += [field for field in fields if not own & roles_of(field[0]).keys()]
    series = [name for name, cells in columns.items() if _holds_several(name, cells)]
    yield Rows({name: cells for name, cells in columns.items() if name not in series}, rows.lines, rows.decimal_mark)
    while lists or series:
        name, cells = lists.pop(0) if lists else (series[0], columns[series[0]])
        inner = _items(name, cells, columns, depth, "array" if name in series else "list")
        series = [other for other in series if other not in inner]
        yield from unnest(inner)


def is_point(value: Any) -> bool:
    """Whether this is one joint: [x, y, …], or an object that has an x or a position, and no frame or person."""
    if not isinstance(value, dict):
        return isinstance(value, list) and 2 <= len(value) <= MAX_POINT and not isinstance(value[-1], NESTED)
    if len(value) > 12 or any(roles_of(key).keys() & _LABELS for key in value if words(key) not in ("id", "idx")):
        return False
    if inner := [key for key, item in value.items() if isinstance(item, NESTED)]:
        return all(is_point(value[key]) and not OTHER.search(words(key)) for key in inner)
    return any(value_of(key)[2:] == ("", X) for key in value)


def is_member(key: str, value: Any, at_root: bool) -> bool:
    """Whether a key names one of many frames, people or videos, and not a field."""
    if not isinstance(value, NESTED) or _FRAME_KEY.search(key):
        return bool(_FRAME_KEY.search(key))
    text, (*_, joint, axis) = words(key), value_of(key)
    if is_point(value) or axis is not None or joint[:1].isalpha() or POSE.search(text) or PEOPLE.search(text):
        return False
    is_numbered = any(map(str.isdigit, text.split()))
    holds_objects = isinstance(probe(list(value.values()) if isinstance(value, dict) else value)[1], dict)
    return not OTHER.search(text) and (is_numbered or (at_root and holds_objects and not roles_of(key)))


def pose_start(shape: tuple[int, ...]) -> int | None:
    """Which axis begins one pose: [joints, values], [values, joints] or all numbers in a row."""
    full = [axis for axis, size in enumerate(shape) if size > 1]
    if len(full) > 1 and (shape[full[-1]] <= MAX_POINT or (shape[full[-2]] <= 4 and 17 <= shape[full[-1]] <= 33)):
        return full[-2]
    return full[-1] if full and shape[full[-1]] >= MIN_FLAT else None


def _holds_several(name: str, cells: Cells) -> bool:
    """Whether each cell holds many poses, or one joint in many frames."""
    shape, (*_, joint, axis) = probe(cells)[0][1:], value_of(name)
    if not shape or OTHER.search(words(name)) or axis not in (X, None):
        return False
    if axis == X:
        return shape[0] > 1 if joint else len(shape) > 1
    return sum(size > 1 for size in shape) > 1 if joint[:1].isalpha() else bool(pose_start(shape))


def _holds_text_lists(name: str, cells: Cells) -> bool:
    """Whether a column of text that is named like a pose or a joint holds lists: printed, or among words for none."""
    if not roles_of(name).keys() <= {"joint", "index", "person"}:
        return False
    filled: Iterator[Any] = (cell for cell in cells if isinstance(cell, NESTED) or (isinstance(cell, str) and cell))
    filled = islice(filled, None if value_of(name).axis is None else 1)
    text = next((cell for cell in filled if not isinstance(cell, str) or _PRINTED.search(cell[:60])), None)
    if isinstance(text, str) and "[" not in text and "(" not in text:  # numbers with separators alone
        return value_of(name).axis is None and bool(POSE.search(words(name)) or value_of(name).joint[:1].isalpha())
    return isinstance(text, (str, *NESTED))


def _is_column(name: str, value: dict[str, Any]) -> bool:
    """As pandas writes one: single values by row number."""
    is_known = roles_of(name).keys() - {"joint", "index"} or (value_of(name).joint and value_of(name).axis is not None)
    return bool(is_known) and all(key.isdigit() and not isinstance(item, NESTED) for key, item in value.items())


def _fields(name: str, objects: list[dict[str, Any]], lists: list[Any], at_root: bool) -> list[tuple[str, Cells]]:
    """A column for each field of the objects. Their members, such as `frame_12`, go to `lists`."""
    kinds = {key: key.translate(_NO_DIGITS) for key in dict.fromkeys(chain.from_iterable(objects))}
    # Keys that differ only in their numbers are of one kind, which their fullest value tells.
    items = chain.from_iterable(each.items() for each in objects[:: len(objects) // 16 + 1])
    fullest = {kind: (key, None) for key, kind in kinds.items()}
    fullest |= {kinds[key]: (key, value) for key, value in sorted(items, key=lambda item: _size(item[1]))}
    member = {kind: is_member(*example, at_root) for kind, example in fullest.items()}
    fields = [key for key, kind in kinds.items() if not member[kind]]
    if len(fields) * len(objects) + sum(member.values()) * len(kinds) > _MAX_CELLS:
        raise InputError(f"the objects have {len(kinds):,} different keys, which no file of poses needs")
    for kind in filter(member.get, member):
        lists.append((name, [{key: each[key] for key in each if kinds[key] == kind} for each in objects]))
    return [(f"{name}/{key}".lstrip("/#"), list(map(dict.get, objects, repeat(key)))) for key in fields]


def _by_joint(cells: Cells, name: str) -> list[dict[str, Any]]:
    """Lists of joints as objects, keyed by the field that names or numbers each joint, or else by place."""
    poses = [cell if isinstance(cell, list) else [] for cell in cells]
    example = [joint for joint in max(poses, key=len) if isinstance(joint, dict)]
    for key in sorted(example[0] if example else (), key=lambda key: roles_of(key).get("joint", 9)):
        joints = {value_of(str(joint.get(key))).joint for joint in example}
        if {"joint", "person", "index"} & roles_of(key).keys() and len(joints) > min(len(example) - 1, 4):
            keyed = [{words(str(joint.get(key))): joint for joint in pose if isinstance(joint, dict)} for pose in poses]
            if any(len(joints) < len(pose) - pose.count(None) for joints, pose in zip(keyed, poses, strict=True)):
                raise InputError(f"a joint appears twice in {quote(name)}: several people need a list each")
            return keyed
    if len(lengths := set(map(len, poses)) - {0}) > 1:
        raise InputError(f"{quote(name)} holds {min(lengths)} to {max(lengths)} joints, and does not name them")
    places = list(map(str, range(max(lengths, default=0))))
    return [dict(zip(places, pose, strict=False)) for pose in poses]


def _led_by_names(value: Any, depth: int) -> Any:
    """Poses `depth` lists down whose joints are written ["nose", x, y], as objects."""
    if not isinstance(value, list):
        return None
    if depth:
        return [_led_by_names(item, depth - 1) for item in value]
    return {str(joint[0]): joint[1:] for joint in value if isinstance(joint, list) and joint}


def _items(name: str, cells: Cells, columns: dict[str, Cells], depth: int, kind: str) -> Rows:
    """A row for each item in the cells. Lists of the same lengths go along, and labels are repeated."""
    lengths, inner = list(map(_size, cells)), Rows({})
    parents = np.repeat(np.arange(len(lengths)), lengths)
    for other, values in columns.items():
        shape, first = probe(values)
        if len(shape) > 1 and list(map(_size, values)) == lengths:
            if value_of(other).axis != CONFIDENCE or len(shape) > 2 or value_of(other).joint:
                inner[other] = _joined(values)
        elif first is not None and len(shape) == 1 and other != name and roles_of(other):
            inner[other] = (values if isinstance(values, np.ndarray) else np.array(values, object))[parents]
    text = words(name.rpartition("/")[2])
    kind = "frames" if text == "frames" else "people" if PEOPLE.search(text) else kind
    if set(map(type, cells)) == {dict}:
        keys, cells = list(chain.from_iterable(cells)), [list(cell.values()) for cell in cells]
        inner |= {f"#{depth} keyed{kind}": keys} | ({"frame_name": keys} if keys and _FRAME_KEY.search(keys[0]) else {})
    else:
        starts = np.cumsum(lengths) - lengths
        starts[0] -= getattr(cells[0], "start", 0)
        inner[f"#{depth} {kind}"] = np.arange(len(parents)) - starts[parents]
    return Rows(inner | {name: _joined(cells)})


def _size(cell: Any) -> int:
    return len(cell) if isinstance(cell, NESTED) else 0


def _joined(cells: Cells) -> Cells:
    if isinstance(cells, np.ndarray) and cells.ndim > 1:
        return cells.reshape(-1, *cells.shape[2:])
    return (
        cells[0]
        if len(cells) == 1 and isinstance(cells[0], LISTS)
        else list(chain.from_iterable(compress(cells, map(_size, cells))))
    )
