"""Walking through a JSON file one value at a time. Parsed whole, an hour of poses takes gigabytes."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from gait_sdk.errors import GaitError
from gait_sdk.readers.text import open_text, quote

CHUNK = 1 << 16
MAX_VALUE = 1 << 23  # characters in one frame's record
_LOOKAHEAD = 32  # a number or keyword this close to the buffer's end may go on in the next chunk
_SPACE = re.compile(r"[ \t\r\n]*")
_LAST_TOKEN = re.compile(r'("[^"\n]*|[-+.\w]*)\s*')
_DECODER = json.JSONDecoder()
_CUT_OFF = "the JSON is cut off: the file ends in the middle of its data"


class JsonStream:
    """A cursor. Each step of `items` or `members` stops before a value, which the caller must then consume."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._text = ""
        self._at = 0
        self._lines_before = 0
        self._ended = False
        self._open = 0  # arrays and objects that the cursor is in

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]
            self._read_more()

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if error.pos < len(self._text) - _LOOKAHEAD and not error.msg.startswith("Unterminated"):
                    raise self._invalid(error.pos) from error
                if self._ended:
                    raise self._invalid(error.pos) from error
            except RecursionError as error:
                raise GaitError("the JSON is nested too deeply to be poses") from error
            except ValueError as error:
                raise GaitError("the JSON holds a number with thousands of digits") from error
            else:
                if self._ended or end < len(self._text) - _LOOKAHEAD:
                    self._at = end
                    return value
            self._read_more()

    def items(self) -> Iterator[int]:
        """The positions in the array at the cursor."""
        return self._entries("[", "]")

    def members(self) -> Iterator[str]:
        """The keys of the object at the cursor."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self._invalid(self._at)
            key = self.value()
            self._take(":")
            yield key

    def finish(self) -> None:
        if self.peek():
            raise self._invalid(self._at)

    def _entries(self, opening: str, closing: str) -> Iterator[int]:
        self._take(opening)
        self._open += 1
        position = 0
        while self.peek() != closing:
            if position:
                self._take(",")
            yield position
            position += 1
        self._open -= 1
        self._at += 1

    def _take(self, character: str) -> None:
        if self.peek() != character:
            raise self._invalid(self._at)
        self._at += 1

    def _read_more(self) -> None:
        rest = self._text[self._at :]
        if len(rest) > MAX_VALUE:
            raise GaitError(f"one JSON record is larger than {MAX_VALUE >> 20} MiB, which no frame of poses needs")
        self._lines_before += self._text.count("\n", 0, self._at)
        # Doubling keeps the repeated attempts on one long value linear.
        more = self._stream.read(max(CHUNK, len(rest)))
        self._text, self._at, self._ended = rest + more, 0, not more

    def _invalid(self, at: int) -> GaitError:
        found = self._text[at : at + 20]
        if "\0" in found:
            return GaitError("not JSON: the file holds binary data")
        if self._ended and self._open and _LAST_TOKEN.fullmatch(self._text, at):
            return GaitError(_CUT_OFF)
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return GaitError(f"not valid JSON at line {line}: unexpected {quote(found)}")


@contextmanager
def open_json(path: Path) -> Iterator[JsonStream]:
    with open_text(path) as text:
        stream = JsonStream(text)
        first = stream.peek()
        if not first:
            raise GaitError("the file is empty")
        # Looking at the end first spares the wait for gigabytes of a file that cannot be whole.
        if (
            first in "[{"
            and os.fstat(text.fileno()).st_size > MAX_VALUE
            and _last_character(path) not in (b"]" if first == "[" else b"}", b"")
        ):
            raise GaitError(_CUT_OFF)
        yield stream


def _last_character(path: Path) -> bytes:
    with path.open("rb") as raw:
        raw.seek(max(0, raw.seek(0, 2) - 256))
        return raw.read().rstrip()[-1:]
