"""GREW. Its probes have no labels, so each test person's later gallery walk is matched against the first."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from training.datasets.dataset import Protocol, Skipped
from training.datasets.layouts.frames import Damage, folders_at, read_text_frames, read_walk_folder
from training.datasets.source import Entry, Labels, Options, Source, walk_or_skipped

PROTOCOL = Protocol("GREW (second gallery walk against the first)", cross_view=False)
PATTERN = r"(train|test/gallery)/[^/]+/[^/]+/[^/]*_2d_pose\.txt"
FPS = 30.0  # assumed: the files do not say


def source(path: Path, options: Options) -> Source:
    return Source(PROTOCOL, [path], partial(_read, path, options.fps or FPS))


def _read(root: Path, fps: float) -> Iterator[Entry]:
    damage = Damage()
    for part in ("train", "test/gallery"):
        previous = None
        for folder, name in folders_at(root / part, 2) if (root / part).is_dir() else ():
            subject = folder.parent.name
            first, previous = subject != previous, subject
            labels = Labels(f"{part}/{name}", subject, test=part != "train", in_gallery=first, is_probe=not first)
            read = partial(read_walk_folder, folder, damage, "_2d_pose.txt", read_text_frames)
            yield walk_or_skipped(labels, read, fps)
    if (root / "test/probe").is_dir():
        for _, name in folders_at(root / "test/probe", 1):
            yield Skipped(f"test/probe/{name}", "GREW does not say whose walk this is")
    yield from damage.notes()
