"""Choosing the parser for a file, and passing its rows to a `Collector`."""

from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError, naming
from gait_sdk.poses.anatomy import as_in_a_picture
from gait_sdk.readers.arrays import load_arrays
from gait_sdk.readers.collector import Collector
from gait_sdk.readers.contents import MAX_ARRAY_BYTES, Contents
from gait_sdk.readers.json_text import CHUNK, MAX_RECORD, is_lines, parse, read_document, read_lines
from gait_sdk.readers.nesting import Part
from gait_sdk.readers.rows import Rows
from gait_sdk.readers.saved import is_saved, read_packed_tracks, read_saved_json
from gait_sdk.readers.tables import Table, read_labels
from gait_sdk.readers.text import open_file, some, suffix_of

_JSON, _ARRAYS = (".json", ".jsonl", ".ndjson"), (".npy", ".npz")
SUFFIXES = frozenset({*_JSON, *_ARRAYS, ".csv", ".tsv", ".txt", ".trc"})
_BATCH = 512  # files of one frame, or rows of a label file


def parse_file(path: Path, fps: float | None) -> Contents:
    collector, suffix = Collector(), suffix_of(path)
    if suffix in _ARRAYS:
        with open_file(path, limit=MAX_ARRAY_BYTES) as stream:
            arrays = load_arrays(stream)
        if (is_saved(arrays) or "length" in arrays) and np.ndim(arrays.get("keypoints", 0)) == 3:
            return read_packed_tracks({"length": 0} | arrays)
        collector.add(arrays)
        return collector.contents("NumPy array", fps)
    with open_file(path, text=suffix not in _JSON) as stream:
        if suffix in _JSON:
            as_lines = is_lines(stream.read(CHUNK)) or suffix != ".json"
            stream.seek(0)
            pieces = read_lines(stream) if as_lines else read_document(stream)
            if is_saved(first := next(pieces)):
                return read_saved_json(chain([first], pieces))
            for piece in chain([first], pieces):
                collector.add(piece)
            return collector.contents("JSON lines" if as_lines else "JSON", fps)
        if suffix == ".txt" and (start := list(islice(labels := read_labels(stream), _BATCH))):
            for count, batch in enumerate(chain([start], iter(lambda: list(islice(labels, _BATCH)), []))):
                collector.add(Part(batch, count * _BATCH))
            return collector.contents("Ultralytics labels", fps, "ultralytics")
        stream.seek(0)
        table = Table(stream)
        for rows in table:
            collector.add(rows)
    collector.facts["fps"] = table.fps or collector.facts.get("fps")
    contents = collector.contents(table.format, fps)
    notes = [f"skipped rows with the wrong number of columns, at line {some(table.malformed)}"] * bool(table.malformed)
    if table.format == "TRC":  # pixels, or metres with y up, whatever the header says
        contents.videos[:] = [replace(video, keypoints=as_in_a_picture(video.keypoints)) for video in contents.videos]
    return replace(contents, notes=(*contents.notes, *notes))


def parse_frames(files: list[Path], fps: float | None) -> Contents:
    """Files that each hold one frame, which the name numbers."""
    collector = Collector()
    for start in range(0, len(files), _BATCH):
        batch = files[start : start + _BATCH]
        names = [file.name for file in batch]
        collector.add(Rows({"#0 keyedframes": names, "frame_name": names, "": list(map(_one_frame, batch))}))
    suffix = suffix_of(files[0])
    format = {".json": "JSON", ".txt": "Ultralytics label", ".npy": "NumPy array"}[suffix]
    return collector.contents(f"{format} folder", fps, "ultralytics" if suffix == ".txt" else None)


def _one_frame(path: Path) -> Any:
    suffix = suffix_of(path)
    try:
        with open_file(path, text=suffix == ".txt", limit=MAX_ARRAY_BYTES) as stream:
            if suffix == ".json":
                return parse(stream.read(MAX_RECORD + 1))
            if suffix == ".npy":
                return load_arrays(stream)["keypoints"]
            return list(read_labels(stream, strict=True))
    except (GaitError, OSError):
        with naming(path.name):
            raise


def holds_one_frame(path: Path) -> bool | None:
    """None where the file cannot tell. What is wrong with it is reported when it is read."""
    try:
        if path.stat().st_size > (8192 if suffix_of(path) == ".npy" else 2 * CHUNK):
            return False
        videos = parse_file(path, None).videos
    except (GaitError, OSError):
        return None
    return len(videos) == 1 and not np.ptp(videos[0].frames) and videos[0].track_id is None if videos else None
