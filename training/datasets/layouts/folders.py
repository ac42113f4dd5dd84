"""A user's own `<person>/[<view>/]<walk>` folders, alone or under `train/` and `test/`."""

import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gait_sdk.errors import GaitError
from gait_sdk.gallery.walker import UnclearWalker, choose_passes
from gait_sdk.matching.quality import assess
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.readers import read_poses
from gait_sdk.readers.listing import list_folder
from gait_sdk.readers.people import find_walks
from gait_sdk.sdk import GaitSDK
from training.datasets.dataset import Protocol, Skipped, refuse_overlap
from training.datasets.labels import view_label
from training.datasets.source import Entry, Labels, Note, Options, Source, Walk


def source(path: Path, options: Options) -> Source:
    folders = list_folder(path)[0]
    parts = {folder.name.lower(): folder for folder in folders if folder.name.lower() in ("train", "test")}
    if len(parts) == 2:
        refuse_overlap(path, *({_spelling(f.name) for f in list_folder(part)[0]} for part in parts.values()))
    unused = [folder.name for folder in folders if parts and folder not in parts.values()]
    protocol = Protocol("Own folders", fixed_split=bool(parts), fixed_roles=False)
    return Source(protocol, [path], partial(_read, path, parts or {"train": path}, unused, options))


def _spelling(person: str) -> str:
    return unicodedata.normalize("NFKC", person).casefold().strip()


def _read(root: Path, parts: dict[str, Path], unused: list[str], options: Options) -> Iterator[Entry]:
    yield from (Note(f"Not read, as it lies outside train/ and test/: {name}/") for name in unused)
    sdk = GaitSDK()  # the bundled model, whichever is trained or evaluated: the data must not depend on that
    for part, folder in parts.items():
        files = find_walks(folder)
        for empty in sorted({person.name for person in list_folder(folder)[0]} - {file.person for file in files}):
            yield Note(f"No pose files in {(folder / empty).relative_to(root)}/")
        for file in files:
            name = file.path.relative_to(root).as_posix()
            try:
                passes = _passes(read_poses(file.path, options.fps, options.image_size), sdk)
            except GaitError as error:
                yield Skipped(name, str(error).removeprefix(str(file.path)).lstrip(": "))
            else:
                labels = Labels(name, file.person, view_label(file.view or ""), test=part == "test")
                yield from (Walk(labels, poses) for poses in passes)


def _passes(tracks: list[PoseSequence], sdk: GaitSDK) -> list[PoseSequence]:
    """Each pass of the one person who walks. A folder's name cannot say which of two it means."""
    try:
        qualities = [assess(track) for track in choose_passes(tracks, sdk=sdk)]
    except UnclearWalker:
        raise GaitError("several people may be the walker in it") from None
    if walks := [quality.walk for quality in qualities if quality.walk is not None]:
        return walks
    # A short walk is too little to name someone by, yet fine to train on.
    if len(tracks) == 1 and not str(qualities[0].reason).startswith("not walking"):
        return tracks
    raise GaitError("nobody in it shows enough walking")
