"""The JSON lines of `gait watch`: frames in, events out. docs/streams.md has the schema."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from gait_sdk.stream.frames import FrameError
from gait_sdk.stream.results import StreamTrack
from gait_sdk.stream.stream import GaitStream

Event = dict[str, Any]
Told = dict[int, tuple[int, int]]  # the numbers of looks and candidates that each live track was last reported with

VERSION = 1
MAX_LINE_BYTES = 16 << 20


@dataclass(frozen=True)
class EventOptions:
    fps: float | None = None  # turns frame numbers into time, for lines without a timestamp
    embeddings: bool = False
    frames: bool = False


def watch(stream: GaitStream, source: BinaryIO, options: EventOptions) -> Iterator[Event]:
    """The events of each line as soon as it is read. Every track gets its end, also after Ctrl-C."""
    told: Told = {}
    yield {"event": "ready", "version": VERSION}
    try:
        for place, (number, line) in enumerate(_lines(source)):
            try:
                keypoints, timestamp, ids = _parse(line, place, options.fps)
                tracks = stream.update(keypoints, timestamp, ids)
            except FrameError as error:
                yield {"event": "error", "line": number, "message": str(error)}
                continue
            yield from _track_events(tracks, told, options)
            if options.frames:
                people = [{"index": t.index, "track": t.track_id, "name": t.name} for t in tracks if not t.finished]
                yield {"event": "frame", "timestamp": timestamp, "people": people}
    except KeyboardInterrupt:
        pass  # the usual way to end a live feed
    yield from _track_events(stream.flush(), told, options)


def _lines(source: BinaryIO) -> Iterator[tuple[int, bytes]]:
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


def _track_events(tracks: list[StreamTrack], told: Told, options: EventOptions) -> Iterator[Event]:
    for track in tracks:
        if track.track_id not in told:
            told[track.track_id] = (0, 0)
            yield _event("start", track, track.first_seen)
        if track.finished:
            del told[track.track_id]
            yield _event("end", track, track.last_seen) | _answer(track, options)
        elif (state := (track.looks, len(track.candidates))) != told[track.track_id] and not track.returning:
            told[track.track_id] = state
            yield _event("answer", track, track.last_seen) | _answer(track, options)


def _event(kind: str, track: StreamTrack, timestamp: float) -> Event:
    return {"event": kind, "track": track.track_id, "estimator_id": track.estimator_id, "timestamp": timestamp}


def _answer(track: StreamTrack, options: EventOptions) -> Event:
    answer = {
        "name": track.name,
        "reason": track.reason,
        "candidates": [{"name": found.name, "score": round(float(found.score), 4)} for found in track.candidates],
        "looks": track.looks,
        "walking_seconds": round(track.walking_seconds, 2),
    }
    if options.embeddings:
        answer["embedding"] = None if track.embedding is None else track.embedding.astype(float).round(6).tolist()
    return answer
