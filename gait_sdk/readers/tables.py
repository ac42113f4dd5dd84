"""Tables as programs and spreadsheets save them → rows. NumPy parses clean lines, and the csv module the rest."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice, repeat
from typing import Any, TextIO

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.readers.names import PICTURE_SUFFIX, POSE, X, Y, roles_of, value_of, words
from gait_sdk.readers.nesting import MIN_FLAT
from gait_sdk.readers.rows import Rows, to_number
from gait_sdk.readers.text import lines, quote

_HEADER_LINES = 30
_BLOCK = 1 << 20  # characters
_WIDE = 2500  # columns: a sheet with more has mostly empty ones, which the csv module's path drops
_MALFORMED_SHARE = 0.05
_NOTE = re.compile(r"# |```|total$", re.IGNORECASE)
_LABEL_ROW = re.compile(r"\s*[0-9]+(\.0*)?(\s+-?([01]|[01]?\.[0-9]+|[0-9.]+e-[0-9]+|nan)(?=\s)){6}")


class Table:
    def __init__(self, stream: TextIO) -> None:
        self.malformed: list[int] = []
        self.format = "CSV"
        self.fps: float | None = None
        top = list(islice(lines(stream), _HEADER_LINES))
        self.names, self._line = self._find_header(top)
        self._header, self._top, self._stream = top[self._line - 1] if self._line else None, top[self._line :], stream

    def __iter__(self) -> Iterator[Rows]:
        """Blocks of rows. One whose cells cannot be matched to the columns stays, as a frame that shows no one."""
        count, is_cut, width = 0, False, len(self.names)
        while len(self.malformed) <= 100 + _MALFORMED_SHARE * count and (block := self._next_block()):
            columns, numbers, is_cut = self._parse_clean(block) or self._parse_any(block)
            places = {"#0 frames": count + np.arange(len(numbers))}
            yield Rows(places | columns, numbers, "." if self._separator == "," else ",")
            self._line, count = self._line + len(block), count + len(numbers)
        if len(self.malformed) > max(1, _MALFORMED_SHARE * count):
            raise InputError(f"line {self.malformed[0]} and others do not have the header's {width} columns")
        if is_cut:
            raise InputError(f"the table is cut off: line {self._line}, its last, lacks some of the {width} columns")

    def _next_block(self) -> list[str]:
        text, self._top = "".join(self._top) + self._stream.read(_BLOCK) + next(lines(self._stream), ""), []
        block, is_open = text.splitlines(keepends=True), '"' in text and text.count('"') % 2
        for line in islice(lines(self._stream), 10_000 * is_open):  # a quoted cell may go on in the next lines
            block.append(line)
            if line.count('"') % 2:
                break
        return block

    def _parse_clean(self, block: list[str]) -> Any:
        has_notes = self._header in block or "\n" in block or _NOTE.match(block[-1].split(self._separator)[0])
        if not has_notes and len(self.names) <= _WIDE:
            first = chain(block[0].split(self._separator), repeat(""))
            kinds = [("", float if is_number else object) for is_number in map(_is_number, self.names, first)]
            with suppress(ValueError):
                table = np.loadtxt(block, kinds, None, self._separator, quotechar='"', ndmin=1)
                columns = {name: table[f"f{column}"] for column, name in enumerate(self.names)}
                return columns, range(self._line + 1, self._line + len(table) + 1), False
        return None

    def _parse_any(self, block: list[str]) -> Any:
        width, rows, is_cut = len(self.names), {}, False
        reader = csv.reader(block, delimiter=self._separator, skipinitialspace=True)
        try:
            for row in reader:
                line, number = block[reader.line_num - 1], self._line + reader.line_num
                if line.strip() and line != self._header and not _NOTE.match(row[0].strip()):
                    is_cut = len(row) < width and not (len(row) <= 3 < width and line[-1] == "\n")  # or no one was seen
                    is_malformed = is_cut or bool("".join(row[width:]).strip())
                    self.malformed += [number] * is_malformed
                    rows[number] = [""] * width if is_malformed or len(row) < width else row[:width]
        except csv.Error as error:
            raise InputError(f"line {self._line + reader.line_num} is not CSV: a cell is too long") from error
        columns = zip(self.names, zip(*rows.values(), strict=True), strict=False)
        return {n: cells for n, cells in columns if any(cells) or value_of(n).axis or n.isdigit()}, list(rows), is_cut

    def _find_header(self, top: list[str]) -> tuple[list[str], int]:
        """The columns' names, and how many lines come before the data."""
        for index, line in enumerate(top):
            self._separator = max(",;\t|", key=lambda separator: len(_split(line, separator)))
            self._separator = self._separator if len(_split(line, self._separator)) > 1 else " "
            row = _split(line, self._separator)
            numbers = {column: n for column, cell in enumerate(row) if cell and (n := to_number(cell, ",")) is not None}
            if len(numbers) >= MIN_FLAT and set(np.diff(sorted(numbers.values()))) != {1}:  # data without a header
                texts = ["image" if PICTURE_SUFFIX.search(cell) else "text" for cell in row]
                return _distinct([str(c) if c in numbers else text for c, text in enumerate(texts)]), index
            if _is_header(row, self._separator != " "):
                above = [_split(line, self._separator) for line in top[:index] if line.strip()]
                return _distinct(self._with_levels(row, above)), index + 1
        first = next((quote(line) for line in top if line.strip()), "empty")
        raise InputError(f"no header with joint columns was found: the file starts {first}")

    def _with_levels(self, row: list[str], above: list[list[str]]) -> list[str]:
        """DeepLabCut, TRC and pandas name the joints in a row above x and y, at times over the first of them alone."""
        levels = {cell.lower(): index for index, cells in enumerate(above) for cell in set(cells)}
        axes = [re.sub(r"(?<=^[xyz])[0-9]+$", "", cell.lower()) if "frame#" in levels else cell.lower() for cell in row]
        if not above or axes.count("x") < 2:
            return row
        self.format = "DeepLabCut CSV" if "coords" in axes else "TRC" if "frame#" in levels else "CSV"
        if "datarate" in levels:
            self.fps = to_number(next(chain.from_iterable(above[levels["datarate"] + 1 :]), None), ",")
        tops = above[-1] + [""] * len(row)
        owners = (above[levels["individuals"]] if "individuals" in levels else []) + [""] * len(row)
        people = list(dict.fromkeys(owner for owner, axis in zip(owners, axes, strict=False) if axis == "x"))
        filled = accumulate(tops, lambda last, top: str(top or last))
        names = [
            f"{f'person {people.index(owner)} ' if owner and owner in people else ''}{joint} {axis}"
            if value_of(axis).axis is not None
            else {"coords": "frame", "": top}.get(axis, axis)
            for axis, top, joint, owner in zip(axes, tops, filled, owners, strict=False)
        ]
        return ["unused" if self.format == "TRC" and "time" in roles_of(name) else name for name in names]


def read_labels(stream: TextIO, strict: bool = False) -> Iterator[dict[str, Any]]:
    """Ultralytics' rows: class, box (4), keypoints, and perhaps a score and an id. Other text fails if `strict`."""
    for number, line in enumerate(lines(stream), 1):
        if line.strip() and not line.startswith("#"):
            if not (strict := strict or bool(_LABEL_ROW.match(line) and len(line.split()) in (39, 40, 41, 56, 57, 58))):
                return
            try:
                cells = np.array(line.split()[5:], float)
                pose, extras = cells[: len(cells) // 17 * 17].reshape(17, 3 if len(cells) > 50 else 2), len(cells) % 17
                # One extra value is a score or an id, and only an id is a whole number.
                ids = None, *[cells[-1] if cells[-1].is_integer() else None] * 2
                yield {"keypoints": pose, "track_id": ids[extras]}
            except (ValueError, IndexError) as error:
                raise InputError(f"line {number} is cut off or malformed: {quote(line)}") from error


def _is_number(name: str, example: str) -> bool:
    return value_of(name).axis is not None or name.isdigit() or ("frame" in roles_of(name) and example.isdigit())


def _split(line: str, separator: str) -> list[str]:
    """The line's cells, without the empty ones at its end."""
    with suppress(csv.Error):
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
        return cells[: max((column + 1 for column, cell in enumerate(cells) if cell), default=0)]
    return []


def _is_header(row: list[str], is_separated: bool) -> bool:
    """It names an x and a y; or many joints or numbers, each once; or a column of poses and one that labels them."""
    if {X, Y} <= {value_of(name).axis for name in row}:
        return is_separated or len(row) >= 4
    has_poses = is_separated and any(POSE.search(words(name)) for name in row) and any(map(roles_of, filter(None, row)))
    return len(set(row)) == len(row) and (has_poses or sum(bool(value_of(name).joint) for name in row) >= 12)


def _distinct(names: list[str]) -> list[str]:
    """Of the columns that share a name the first counts, unless they hold a joint's position."""
    seen = set()
    for column, name in enumerate(names):
        if name in seen and value_of(name).joint and value_of(name).axis in (X, Y):
            raise InputError(f"two columns hold the same value: {quote(name)}")
        names[column] = "unused" if name in seen or (column and not name) else name.lstrip("# ")
        seen.add(name)
    return names
