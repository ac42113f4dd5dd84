"""Opening a text file, and quoting from it in a message."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from gait_sdk.errors import GaitError
from gait_sdk.readers.contents import MAX_TEXT_BYTES

MAX_LINE = 1 << 20


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise GaitError(f"too large: {size / 2**30:.1f} GiB, and the limit is {limit >> 30} GiB. Split the recording")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    check_size(path.stat().st_size, MAX_TEXT_BYTES)
    try:
        with path.open(encoding="utf-8-sig") as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise GaitError("not UTF-8 text: the file is binary, or was saved in another encoding") from error


def lines(stream: TextIO) -> Iterator[str]:
    """The stream's lines, without ever holding an endless one in memory."""
    while line := stream.readline(MAX_LINE):
        if "\0" in line:
            raise GaitError("not text: the file holds binary data")
        if len(line) == MAX_LINE:
            raise GaitError(f"a line is longer than {MAX_LINE:,} characters, which no table of poses needs")
        yield line


def quote(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


def some(names: Iterable[object], count: int = 24) -> str:
    """The first few names, for a message."""
    first = [str(name)[:40] for name in islice(names, count + 1)]
    return ", ".join(first[:count] + ["…"] * (len(first) > count))
