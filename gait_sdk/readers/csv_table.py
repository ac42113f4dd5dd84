"""A table as spreadsheets save it: finding its separator and header, and turning its cells into numbers."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from itertools import chain, islice
from operator import itemgetter
from typing import TextIO

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.collector import BLOCK
from gait_sdk.readers.csv_header import Header, is_header, parse_header
from gait_sdk.readers.text import lines, quote

_SEPARATORS = ",;\t|"
_HEADER_LINES = 30
_MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "none", "null"})
# With a thousands mark and a decimal mark, a number shows which is which.
_GROUPED = re.compile(r"(-?[0-9]{1,3}([., ])[0-9]{3})(?!\2)[.,]([0-9]+)")
_MALFORMED_SHARE = 0.05

Row = tuple[int, list[str]]  # with its line number


class Table:
    def __init__(self, stream: TextIO) -> None:
        source = lines(stream)
        top = list(islice(source, _HEADER_LINES))
        self._separator, above, first_row = _find_header(top)
        self.header: Header = parse_header(above, first_row)
        self._comma = "," if self._separator == "," else "."  # beside another separator, it is a decimal mark
        self._skipped = len(above)
        self._reader = csv.reader(chain(top[len(above) :], source), delimiter=self._separator, skipinitialspace=True)
        self.malformed: list[int] = []

    def blocks(self) -> Iterator[list[Row]]:
        rows = self._rows()
        while block := list(islice(rows, BLOCK)):
            yield block

    def numbers(self, block: list[Row], columns: Sequence[int]) -> np.ndarray:
        """float64 [rows, columns], with NaN for an empty cell."""
        pick = itemgetter(*columns, columns[0])  # one more, so that a single column also comes as a tuple
        values = np.empty((len(block), len(columns) + 1))
        for index, (line, row) in enumerate(block):
            try:
                values[index] = pick(row)
            except ValueError:
                values[index, :-1] = [self._number(line, row, column) for column in columns]
        return values[:, :-1]

    def _number(self, line: int, row: list[str], column: int) -> float:
        try:
            return float(row[column].replace(",", self._comma) or "nan")
        except ValueError:
            pass
        cell = unicodedata.normalize("NFKC", row[column]).strip().replace("−", "-")
        if cell.lower() in _MISSING:
            return np.nan
        if grouped := _GROUPED.fullmatch(cell):
            return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}")
        if column == self.header.time:
            with suppress(ValueError):
                moment = datetime.fromisoformat(cell)
                return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
        try:
            return float(cell.replace(",", self._comma))
        except ValueError:
            name = quote(self.header.names[column])
            raise GaitError(f"line {line}, column {name}: {quote(row[column])} is not a plain number") from None

    def _rows(self) -> Iterator[Row]:
        width = max(column for column, name in enumerate(self.header.names) if name.strip()) + 1
        count, line, is_short = 0, 0, False
        try:
            for row in self._reader:
                first = row[0].strip().lower() if row else ""
                if (len(row) < 2 and not first) or first.startswith(("# ", "```")) or first == "total":
                    continue
                count, line, is_short = count + 1, self._skipped + self._reader.line_num, len(row) < width
                if is_short or any(cell.strip() for cell in row[len(self.header.names) :]):
                    # Its cells cannot be matched to columns. It stays as a frame in which no one was seen.
                    self.malformed.append(line)
                    row = [""] * width
                    if len(self.malformed) > 100 + _MALFORMED_SHARE * count:
                        break
                yield line, row
        except csv.Error as error:
            raise GaitError(f"line {self._skipped + self._reader.line_num} is not CSV: {error}") from error
        if len(self.malformed) > max(1, _MALFORMED_SHARE * count):
            raise GaitError(f"line {self.malformed[0]} and others do not have the header's {width} columns")
        if is_short:
            raise GaitError(f"the table is cut off: its last row, line {line}, lacks some of the {width} columns")


def _find_header(top: list[str]) -> tuple[str, list[list[str]], list[str]]:
    """The separator, the rows down to the header, and the row after it."""
    if not any(line.strip() for line in top):
        raise GaitError("the file is empty")
    tables = {separator: [_split(line, separator) for line in top] for separator in _SEPARATORS}
    for index in range(len(top)):
        separator = max(_SEPARATORS, key=lambda candidate: len(tables[candidate][index]))
        rows = tables[separator]
        if is_header(rows[index]):
            return separator, rows[: index + 1], next((row for row in rows[index + 1 :] if any(row)), [])
    first = next(line for line in top if line.strip())
    raise GaitError(f"no header with joint columns such as left_knee_x, left_knee_y; the file starts {quote(first)}")


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))[:10_000]
    except csv.Error:
        return []
