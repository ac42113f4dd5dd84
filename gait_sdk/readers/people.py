"""Finding the walks in a folder laid out as `<person>/[<view>/]<walk>`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gait_sdk.errors import GaitError, InputError, naming
from gait_sdk.readers.listing import SUFFIXES, frame_files, list_folder
from gait_sdk.readers.text import suffix_of
from gait_sdk.video.sources import VIDEO_SUFFIXES, is_video, not_yet_estimated


@dataclass(frozen=True)
class WalkFile:
    person: str
    view: str | None  # the view or camera, where the layout has that level
    path: Path  # for `read_poses`: a file, or a folder with one file per frame


def find_walks(folder: str | os.PathLike[str], levels: tuple[str, str] = ("person", "view")) -> list[WalkFile]:
    """Every walk under `folder`, in natural order. Hidden files and pictures are passed over.

    `levels` is what a message calls the two levels of folders.
    """
    root = Path(folder)
    walks = []
    for person in list_folder(root)[0]:
        for path in find_pose_files(person):
            parts = path.relative_to(person).parts
            between = parts[:-2] if path.name == "labels" else parts[:-1]  # Ultralytics writes <walk>/labels/
            walks.append(WalkFile(person.name, between[0] if between else None, path))
    if not walks:
        raise InputError("{} holds no walks: expected <{}>/[<{}>/]<walk> inside it".format(root, *levels))
    return walks


def left_out(folder: str | os.PathLike[str], walks: list[WalkFile]) -> list[str]:
    """What `find_walks` passed over though it looks meant: people without a walk, and walks without a person."""
    (people, loose), found = list_folder(Path(folder)), {walk.person for walk in walks}
    return [f"{person}: the folder holds no pose files" for person in people if person.name not in found] + [
        f"{file}: not inside a person's folder" for file in loose
    ]


def find_recordings(paths: Iterable[Path]) -> tuple[list[Path], list[str]]:
    """The recordings at or under `paths`, once each, and what went wrong in looking for them."""
    files, failures = [], []
    for path in paths:
        try:
            with naming(path):
                files += find_pose_files(path) or [path]  # reading an empty folder gives the message
        except GaitError as error:
            failures.append(str(error))
    return list(dict.fromkeys(files)), failures


def find_pose_files(path: Path, depth: int = 4) -> list[Path]:
    """What `read_poses` can take at or under `path`. `depth` also ends a loop of links."""
    if not path.is_dir():
        return [path]
    folders, entries = list_folder(path, (*SUFFIXES, *VIDEO_SUFFIXES))
    files = [file for file in entries if not is_video(file)]
    if frames := frame_files(files):
        files = [path, *(file for file in files if suffix_of(file) != suffix_of(frames[0]))]
    else:
        files = not_yet_estimated(entries, folders)
    return files + [found for folder in folders if depth for found in find_pose_files(folder, depth - 1)]
