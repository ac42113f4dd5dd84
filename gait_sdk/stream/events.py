"""The output of `gait watch`: what happens to each track, as events. docs/streams.md has the schema."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from gait_sdk.stream.clock import LEAP
from gait_sdk.stream.frames import FrameError
from gait_sdk.stream.lines import BadLine, Line
from gait_sdk.stream.results import StreamTrack
from gait_sdk.stream.stream import GaitStream

Event = dict[str, Any]
Told = dict[int, tuple[int, int, str | None]]  # the looks, candidates and name that each live track last had

VERSION = 1


@dataclass(frozen=True)
class EventOptions:
    embeddings: bool = False
    frames: bool = False


def watch(stream: GaitStream, lines: Iterable[Line | BadLine], options: EventOptions) -> Iterator[Event]:
    """The events of each line in turn. When the lines run out, every track gets its end."""
    told: Told = {}
    yield {"event": "ready", "version": VERSION}
    for line in _without_stray_times(lines, stream, told):
        if isinstance(line, BadLine):
            yield _error(*line)
            continue
        try:
            tracks = stream.update(line.keypoints, line.timestamp, line.track_ids)
        except FrameError as error:
            yield _error(line.number, str(error))
            continue
        yield from _track_events(tracks, told, options)
        if options.frames:
            people = [{"index": t.index, "track": t.track_id, "name": t.name} for t in tracks if not t.finished]
            yield {"event": "frame", "timestamp": line.timestamp, "people": people}
    yield from _track_events(stream.flush(), told, options)


def _without_stray_times(
    lines: Iterable[Line | BadLine], stream: GaitStream, live: Collection[int]
) -> Iterator[Line | BadLine]:
    """A leap ahead would end the `live` tracks. So such a line waits for the next, which shows whether it is true."""
    held: Line | None = None
    for line in lines:
        time = line.timestamp if isinstance(line, Line) and type(line.timestamp) in (int, float) else None
        if held is not None:
            stray = time is not None and stream.time < time < held.timestamp - LEAP
            message = f"the timestamp {held.timestamp} lies ahead of its neighbours, {stream.time} and {time}"
            yield BadLine(held.number, message) if stray else held
        held = line if isinstance(line, Line) and live and time is not None and time > stream.time + LEAP else None
        if held is None:
            yield line
    if held is not None:
        yield held


def _error(line: int, message: str) -> Event:
    return {"event": "error", "line": line, "message": message}


def _track_events(tracks: list[StreamTrack], told: Told, options: EventOptions) -> Iterator[Event]:
    for track in tracks:
        if track.track_id not in told:
            told[track.track_id] = (0, 0, None)
            yield _event("start", track, track.first_seen)
        if track.finished:
            del told[track.track_id]
            yield _event("end", track, track.last_seen) | _answer(track, options)
        elif (state := (track.looks, len(track.candidates), track.name)) != told[track.track_id]:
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
