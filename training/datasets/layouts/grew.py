"""GREW, as it unpacks or as OpenGait and FastPoseGait rearrange it.

Its probes have no labels, so each test person's second gallery walk is matched against the first. Training and test
people are numbered apart, each from 00001.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gait_sdk.readers.listing import list_folder
from training.datasets.dataset import Protocol, Skipped
from training.datasets.layouts.frames import Damage, folders_at, read_crop_walk
from training.datasets.source import Entry, Labels, Options, Source, walk_or_skipped

PROTOCOL = Protocol("GREW (second gallery walk against the first)", cross_view=False)
_REARRANGED = r"(\d{5}train/00|\d{5}/0[12])/(?!\d{3}/)[^/]+"  # three digits would be a view of OUMVLP-Pose
PATTERN = rf"((train|test/gallery)/[^/]+/[^/]+/[^/]*_2d_pose\.txt|{_REARRANGED}/[^/]*(_2d_pose\.txt|\.pkl))"
FPS = 30.0  # assumed: the files do not say
_UNLABELLED = "GREW does not say whose walk this is"

Folders = Iterator[tuple[Path, Labels | Skipped]]


def source(path: Path, options: Options) -> Source:
    return Source(PROTOCOL, [path], partial(_read, path, options.fps or FPS))


def _read(root: Path, fps: float) -> Iterator[Entry]:
    damage = Damage()
    for folder, labels in (_as_unpacked if (root / "train").is_dir() or (root / "test").is_dir() else _rearranged)(
        root
    ):
        read = partial(read_crop_walk, folder, damage, "_2d_pose.txt")
        yield labels if isinstance(labels, Skipped) else walk_or_skipped(labels, read, fps)
    yield from damage.notes()


def _as_unpacked(root: Path) -> Folders:
    for part, suffix in (("train", "train"), ("test/gallery", "")):
        previous = None
        for folder, name in folders_at(root / part, 2) if (root / part).is_dir() else ():
            subject = folder.parent.name + suffix
            first, previous = subject != previous, subject
            yield folder, Labels(f"{part}/{name}", subject, test=not suffix, in_gallery=first, is_probe=not first)
    for folder, name in folders_at(root / "test/probe", 1) if (root / "test/probe").is_dir() else ():
        yield folder, Skipped(f"test/probe/{name}", _UNLABELLED)


def _rearranged(root: Path) -> Folders:
    for person in list_folder(root)[0]:
        shallow = person.name == "probe" and not (person / "03").is_dir()
        for folder, inner in folders_at(person, 1 if shallow else 2):
            name, first = f"{person.name}/{inner}", folder.parent.name == "01"
            if re.fullmatch(_REARRANGED, name):
                test = not person.name.endswith("train")
                yield folder, Labels(name, person.name, test=test, in_gallery=first, is_probe=test and not first)
            else:
                misnamed = "not named as GREW's walks are, such as 00001train/00/<walk> or 00001/01/<walk>"
                yield folder, Skipped(name, _UNLABELLED if person.name == "probe" else misnamed)
