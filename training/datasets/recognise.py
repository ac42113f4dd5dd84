"""Telling a data set's layout from the names of a few of its files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from gait_sdk.errors import GaitError
from gait_sdk.readers.listing import list_folder
from training.datasets.dataset import some
from training.datasets.layouts import casia_b, gait3d, grew, oumvlp
from training.datasets.layouts.gaitgraph_csv import looks_like_gaitgraph

_PATTERNS = {"casia-b": casia_b.PATTERN, "oumvlp": oumvlp.PATTERN, "gait3d": gait3d.PATTERN, "grew": grew.PATTERN}
_WRAPPERS = ("", "alphapose/", "openpose/", "2d_poses/")  # as the archives unpack
_BREADTH = (8, 4, 3, 2, 2, 2)  # folders looked into at each depth


def recognise(path: Path, layout: str | None = None) -> tuple[str, Path]:
    """The layout, and the file or folder where it starts."""
    if not path.exists():
        raise GaitError(f"{path} does not exist")
    if not path.is_dir():
        found = "packed" if path.suffix.lower() == ".npz" else "casia-b" if looks_like_gaitgraph(path) else None
        if layout not in (None, "packed", "casia-b") or not (layout or found):
            raise GaitError(f"{path} is not a data set: give a folder, a packed .npz file or GaitGraph's CASIA-B CSV")
        return layout or str(found), path
    if layout == "packed":
        raise GaitError(f"{path} is a folder, and the packed layout is one .npz file")
    if layout == "folders":
        return layout, path

    folders, files = list_folder(path)
    places = {(name, inside) for name, inside in _benchmarks_in(path) if layout in (None, name)}
    if not places and layout in (None, "casia-b") and any(map(looks_like_gaitgraph, files[:16])):
        return "casia-b", path
    places = {place for place in places if place[1].lower() in _WRAPPERS} or places
    if len(places) == 1 and next(iter(places))[1].lower() in _WRAPPERS:
        [(name, inside)] = places
        return name, path / inside
    if places:
        listed = some(sorted(f"{path / inside} ({name})" for name, inside in places))
        raise GaitError(f"{path} is a folder above the data set. Give one of: {listed}")
    packed = [file.name for file in files if file.suffix.lower() == ".npz"]
    if packed and not folders:
        raise GaitError(f"{path} has no folders of people. If these are packed sets, give one of them: {some(packed)}")
    return layout or "folders", path


def _benchmarks_in(root: Path) -> Iterator[tuple[str, str]]:
    for file in _some_files(root, "", _BREADTH):
        for name, pattern in _PATTERNS.items():
            if found := re.search(rf"(?:^|(?<=/)){pattern}$", file, re.IGNORECASE):
                yield name, file[: found.start()]


def _some_files(folder: Path, prefix: str, breadth: tuple[int, ...]) -> Iterator[str]:
    try:
        with os.scandir(folder) as scan:
            entries = sorted((entry.name, entry.is_dir()) for entry in scan if not entry.name.startswith((".", "__")))
    except OSError:
        return  # reported when the folder is read
    yield from [prefix + name for name, is_folder in entries if not is_folder][:16]
    for name in [name for name, is_folder in entries if is_folder][: breadth[0] if breadth else 0]:
        yield from _some_files(folder / name, f"{prefix}{name}/", breadth[1:])
