"""Gait3D, from `0000/camid0_videoid2/seq0/` and the JSON file that lists its split and its probes."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gait_sdk.errors import GaitError
from gait_sdk.readers.listing import list_folder
from training.datasets.dataset import Protocol, Skipped, refuse_overlap, some
from training.datasets.layouts.frames import MAX_FILE_BYTES, Damage, folders_at, read_crop_walk
from training.datasets.source import Entry, Labels, Options, Source, walk_or_skipped

PROTOCOL = Protocol("Gait3D", cross_view=False)
PATTERN = r"\d{4}/camid\d+_videoid\d+/seq\d+/[^/]+\.(txt|pkl)"
FPS = 25.0
_LISTS = ("TRAIN_SET", "TEST_SET", "PROBE_SET")


def source(path: Path, options: Options) -> Source:
    nearby = [file for folder in (path, path.resolve().parent) for file in list_folder(folder)[1]]
    splits = {file: split for file in nearby if file.suffix.lower() == ".json" and (split := _read_split(file))}
    if len(splits) != 1:
        found = f"found {some(list(map(str, splits)))}" if splits else "found none"
        raise GaitError(f"Gait3D needs one JSON file with {', '.join(_LISTS)} in {path} or beside it: {found}")
    [(file, (train, test, probes))] = splits.items()
    refuse_overlap(file, train, test)
    return Source(PROTOCOL, [path, file], partial(_read, path, train, test, probes, options.fps or FPS))


def _read_split(file: Path) -> list[set[str]] | None:
    try:
        content = json.loads(file.read_bytes()) if file.stat().st_size <= MAX_FILE_BYTES else {}
        return [set(map(str, content[name])) for name in _LISTS]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None


def _read(root: Path, train: set[str], test: set[str], probes: set[str], fps: float) -> Iterator[Entry]:
    damage, unseen = Damage(), set(probes)
    for folder, name in folders_at(root, 3):
        subject, camera, _ = name.split("/")
        if subject not in train and subject not in test:
            yield Skipped(name, "the split file lists this person for neither training nor testing")
            continue
        listed = name.replace("/", "-")
        unseen.discard(listed)
        labels = Labels(
            name, subject, camera.split("_")[0], "", subject in test, listed not in probes, listed in probes
        )
        yield walk_or_skipped(labels, partial(read_crop_walk, folder, damage, ".txt"), fps)
    yield from (Skipped(name, "the split file lists this probe, and it has no folder") for name in sorted(unseen))
    yield from damage.notes()
