"""The input of `gait watch`: one frame on each line, as JSON. docs/streams.md has the schema."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from gait_sdk.stream.frames import FrameError

MAX_LINE_BYTES = 16 << 20


class Line(NamedTuple):
    """The arguments of `GaitStream.update`, not yet checked."""

    number: int  # from 1
    keypoints: Any
    timestamp: Any
    track_ids: Any = None


class BadLine(NamedTuple):
    number: int
    message: str


def read_lines(source: BinaryIO, fps: float | None = None) -> Iterator[Line | BadLine]:
    """Each line as soon as it is complete. `fps` turns frame numbers into time, for lines without a timestamp."""
    for place, (number, line) in enumerate(_split(source)):
        try:
            yield Line(number, *_parse(line, place, fps))
        except FrameError as error:
            yield BadLine(number, str(error))


def _split(source: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Numbered lines that are not blank. An overlong one is cut just beyond the limit, and the rest skipped."""
    for number, line in enumerate(iter(lambda: source.readline(MAX_LINE_BYTES + 1), b""), 1):
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = source.readline(MAX_LINE_BYTES + 1)
        if len(line) > MAX_LINE_BYTES or not line.isspace():
            yield number, line


def _parse(line: bytes, place: int, fps: float | None) -> tuple[Any, Any, Any]:
    if len(line) > MAX_LINE_BYTES:
        raise FrameError(f"the line is longer than {MAX_LINE_BYTES >> 20} MB")
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise FrameError(f"not JSON: {getattr(error, 'msg', error)}") from None
    if not isinstance(record, dict) or "keypoints" not in record:
        raise FrameError('a line must be an object with "keypoints", which is [] when nobody is in view')
    timestamp = record.get("timestamp")
    if timestamp is None:
        if fps is None:
            raise FrameError('the line has no "timestamp": add one, in seconds, or give --fps')
        frame = record.get("frame", place)
        if type(frame) not in (int, float) or not abs(frame) < 2**53:
            raise FrameError('"frame" must be a frame number')
        timestamp = frame / fps
    return record["keypoints"], timestamp, record.get("track_ids")
