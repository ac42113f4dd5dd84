"""Finding the walks in a folder laid out as `<person>/[<view>/]<walk>`."""

import os
from dataclasses import dataclass
from pathlib import Path

from gait_sdk.errors import GaitError
from gait_sdk.readers.listing import frame_files, list_folder


@dataclass(frozen=True)
class WalkFile:
    person: str
    view: str | None  # the view or camera, where the layout has that level
    path: Path  # for `read_poses`: a file, or a folder with one file per frame


def find_walks(folder: str | os.PathLike[str]) -> list[WalkFile]:
    """Every walk under `folder`, in natural order. Hidden files, videos and pictures are passed over."""
    root = Path(folder)
    walks = []
    for person in list_folder(root)[0]:
        for path in find_pose_files(person):
            parts = path.relative_to(person).parts
            between = parts[:-2] if path.name == "labels" else parts[:-1]  # Ultralytics writes <walk>/labels/
            walks.append(WalkFile(person.name, between[0] if between else None, path))
    if not walks:
        raise GaitError(f"{root} holds no walks: expected <person>/<walk> or <person>/<view>/<walk> inside it")
    return walks


def find_pose_files(path: Path, depth: int = 4) -> list[Path]:
    """What `read_poses` can take at or under `path`. `depth` also ends a loop of links."""
    if not path.is_dir():
        return [path]
    folders, files = list_folder(path)
    if frames := frame_files(files):
        files = [path, *(file for file in files if file.suffix.lower() != frames[0].suffix.lower())]
    return files + [found for folder in folders if depth for found in find_pose_files(folder, depth - 1)]
