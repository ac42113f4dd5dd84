"""Opening a file, and quoting from it in a message."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from gait_sdk.errors import InputError
from gait_sdk.readers.contents import MAX_TEXT_BYTES

MAX_LINE = 1 << 20
NOT_TEXT = "not UTF-8 text: the file is binary, or was saved in another encoding"


def suffix_of(path: Path) -> str:
    """In lower case, and without .gz."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix == ".gz" else suffix


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"too large: {size / 2**30:.1f} GiB, and the limit is {limit >> 30} GiB. Split the recording")


@contextmanager
def open_file(path: Path, text: bool = False, limit: int = MAX_TEXT_BYTES) -> Iterator[Any]:
    with path.open("rb") as file:
        check_size(file.seek(0, 2), limit)
        file.seek(0)
        stream: Any = gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig") if text else stream
        except UnicodeDecodeError as error:
            raise InputError(NOT_TEXT) from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError("the gzip file is damaged or cut off") from error


def lines(stream: TextIO) -> Iterator[str]:
    """The stream's lines, without ever holding an endless one in memory."""
    while line := stream.readline(MAX_LINE):
        if "\0" in line:
            raise InputError(NOT_TEXT)
        if len(line) == MAX_LINE:
            raise InputError(f"a line is longer than {MAX_LINE:,} characters, which no table of poses needs")
        yield line


def quote(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


def some(names: Iterable[object], count: int = 24) -> str:
    """The first few names, for a message."""
    first = [str(name)[:60] for name in islice(names, count + 1)]
    return ", ".join(first[:count] + ["…"] * (len(first) > count))
