"""Rows of named values, which every format becomes, and their cells as numbers."""

import re
import struct
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any

import jiter
import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.readers.text import quote

Cells = Any  # one cell for each row, as a list, a tuple or an array
LISTS = (list, np.ndarray)
NESTED = (list, np.ndarray, dict)

_WORDS = dict.fromkeys(("", "-", "na", "n/a", "#n/a", "none", "null", "<na>"), np.nan) | {"true": 1.0, "false": 0.0}
# With a thousands mark and a decimal mark, a number shows which is which.
_GROUPED = re.compile(r"(-?[0-9]{1,3}([., ])[0-9]{3})(?!\2)[.,]([0-9]+)")
_TOKEN = re.compile(r"([\[(])|([\])])|(?<![\w.:])([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|nan|None", re.ASCII)


class Rows(dict[str, Cells]):
    """Columns by name. One like `#0 people` gives each row's place or key in a list that it came from.

    After its depth comes what the list holds: `frames`, `people`, an `array` of numbers, or any `list`. Keys are text,
    and their column says `keyed` before that.
    """

    def __init__(self, columns: dict[str, Cells], lines: Sequence[int] = (), decimal_mark: str = ".") -> None:
        super().__init__(columns)
        self.lines, self.decimal_mark = lines, decimal_mark

    def numbers(self, name: str) -> np.ndarray:
        """A column of single numbers, with NaN for an empty cell."""
        with suppress(ValueError, TypeError, OverflowError):
            return np.asarray(self[name], float).reshape(len(self[name]))
        with suppress(ValueError, AttributeError):
            return np.array([float(cell.replace(self.decimal_mark, ".") or "nan") for cell in self[name]])
        numbers = [to_number(cell, self.decimal_mark) for cell in self[name]]
        if None in numbers:
            line = f"line {self.lines[numbers.index(None)]}, column " if self.lines else ""
            raise InputError(f"{line}{quote(name)}: {quote(self[name][numbers.index(None)])} is not a plain number")
        return np.array(numbers)

    def arrays(self, name: str) -> np.ndarray:
        """A column of lists as [rows, ...], without spare axes. NaN stands for whatever is empty."""
        shape = probe(self[name])[0]
        try:
            return _padded(self[name], shape).reshape(shape[0], *(size for size in shape[1:] if size > 1))
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"the lists in {quote(name or 'the file')} differ in length, or hold text") from error


def to_number(cell: Any, decimal_mark: str = ".") -> float | None:
    """NaN for an empty cell, and None for one that holds something else."""
    while isinstance(cell, LISTS) and len(cell) <= 1:
        cell = cell[0] if len(cell) else None
    with suppress(ValueError, TypeError, OverflowError):
        return float(cell.replace(decimal_mark, ".") or "nan" if isinstance(cell, str) else cell)
    text = unicodedata.normalize("NFKC", str(cell)).strip().replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}"
    with suppress(ValueError):
        return _WORDS[text.lower()] if text.lower() in _WORDS else float(text.replace(decimal_mark, "."))
    return None


def printed_list(cell: Any) -> Any:
    """Text in which Python, NumPy or PyTorch printed a list, as that list. None for a word such as "nobody"."""
    if not isinstance(cell, str):
        return cell
    with suppress(ValueError):
        return jiter.from_json(cell.replace("'", '"').replace("None", "null").encode())
    # Without words such as tensor and dtype=float32, and with commas, it is JSON.
    tokens = ["[" if a else "]" if b else repr(float(n)) if n else "null" for a, b, n in _TOKEN.findall(cell)]
    with suppress(ValueError):
        return jiter.from_json(f"[{','.join(tokens)}]".replace("[,", "[").replace(",]", "]").encode()) or None
    return cell


def probe(cells: Cells) -> tuple[tuple[int, ...], Any]:
    """The lengths on the way down to the first value in nested lists, and that value. None if there is none."""
    if isinstance(cells, np.ndarray) and cells.dtype != object:
        return cells.shape, cells.flat[0] if cells.size else None
    for cell in cells:
        shape, value = probe(cell) if isinstance(cell, LISTS) else ((), cell)
        if value is not None and value not in ("", {}):
            return (len(cells), *shape), value
    return (len(cells),), None


def _padded(cells: Any, shape: tuple[int, ...]) -> np.ndarray:
    if not isinstance(cells, LISTS) or not len(cells):
        return np.full(shape, np.nan)
    if len(shape) == 2 and isinstance(cells, list):  # the usual case, at twice NumPy's speed
        with suppress(struct.error, TypeError):
            return np.frombuffer(b"".join(starmap(struct.Struct(f"{shape[1]}d").pack, cells))).reshape(shape)
    try:
        return np.asarray(cells, np.float32 if getattr(cells, "dtype", "") == "float32" else float).reshape(shape)
    except (ValueError, TypeError):
        if probe(cells)[1] is None:
            return np.full(shape, np.nan)
        if len(shape) == 1 or len(cells) != shape[0]:
            raise
        return np.stack([_padded(cell, shape[1:]) for cell in cells])
