"""CASIA-B, from GaitGraph's CSV files or from pickles in `001/bg-01/000/`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gait_sdk.readers.listing import list_folder
from training.datasets.dataset import Protocol, Skipped
from training.datasets.labels import view_label
from training.datasets.layouts.frames import Damage, folders_at, on_timeline, read_walk_folder
from training.datasets.layouts.gaitgraph_csv import read_gaitgraph_csv
from training.datasets.source import Entry, Labels, Options, Source, walk_or_skipped

PROTOCOL = Protocol("CASIA-B")
PATTERN = r"\d{3}/(nm|bg|cl)-\d\d/\d{3}/[^/]+\.pkl"
FPS = 25.0
LAST_TRAINING_PERSON, LAST_PERSON, LAST_GALLERY_WALK = 74, 124, 4
_WALK = re.compile(r"([0-9]{3})[-/](nm|bg|cl)-([0-9]{2})[-/]([0-9]{3})", re.IGNORECASE)


def source(path: Path, options: Options) -> Source:
    fps = options.fps or FPS
    tables = [file for file in list_folder(path)[1] if file.suffix.lower() == ".csv"] if path.is_dir() else [path]
    if tables and not (path.is_dir() and any(path.glob("[0-9][0-9][0-9]/*/*/*.pkl"))):
        return Source(PROTOCOL, tables, partial(_read_tables, tables, fps))
    return Source(PROTOCOL, [path], partial(_read_pickles, path, fps))


def _labels(name: str) -> Labels | Skipped:
    found = _WALK.fullmatch(name)
    if not found:
        return Skipped(name, "not named as CASIA-B's walks are, such as 001-nm-01-000")
    subject, condition, take, view = found[1], found[2].lower(), int(found[3]), view_label(found[4])
    if not 1 <= int(subject) <= LAST_PERSON:
        return Skipped(name, f"CASIA-B's people are 001 to {LAST_PERSON}")
    in_gallery = condition == "nm" and take <= LAST_GALLERY_WALK
    return Labels(name, subject, view, condition, int(subject) > LAST_TRAINING_PERSON, in_gallery, not in_gallery)


def _read_pickles(root: Path, fps: float) -> Iterator[Entry]:
    for folder, name in folders_at(root, 3):
        labels = _labels(name)
        read = partial(read_walk_folder, folder, Damage())
        yield labels if isinstance(labels, Skipped) else walk_or_skipped(labels, read, fps)


def _read_tables(tables: list[Path], fps: float) -> Iterator[Entry]:
    """GaitGraph ships the whole set and its parts side by side, so a walk may come twice."""
    damage = Damage()
    first_seen: dict[str, str] = {}
    for table in tables:
        for name, numbers, poses in read_gaitgraph_csv(table, damage):
            labels = _labels(name)
            if isinstance(labels, Skipped):
                yield labels
            elif first_seen.setdefault(name, table.name) != table.name:
                yield Skipped(f"{table.name}: {name}", f"already read from {first_seen[name]}")
            else:
                yield walk_or_skipped(labels, partial(on_timeline, numbers, poses), fps)
    yield from damage.notes()
