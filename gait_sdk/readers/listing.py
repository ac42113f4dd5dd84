"""Which entries of a folder can hold poses, and whether they are the frames of one video."""

import os
import re
from collections.abc import Container
from pathlib import Path

from gait_sdk.errors import InputError
from gait_sdk.readers.parsing import SUFFIXES, holds_one_frame
from gait_sdk.readers.text import suffix_of

_FILES_LOOKED_AT = 5  # more than one, since a file may be damaged or hold notes


def natural_key(name: str) -> list[str | int]:
    """Sorts walk2 before walk10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]


def list_folder(folder: Path, suffixes: Container[str] = SUFFIXES) -> tuple[list[Path], list[Path]]:
    """A folder's subfolders and its files of a pose format's suffix, in natural order and without hidden ones."""
    try:
        with os.scandir(folder) as scan:
            visible = (entry for entry in scan if not entry.name.startswith(".") and entry.name != "__MACOSX")
            entries = sorted(visible, key=lambda entry: natural_key(entry.name))
        folders = [folder / entry.name for entry in entries if entry.is_dir()]
        files = [folder / entry.name for entry in entries if entry.is_file()]
    except OSError as error:
        raise InputError(f"cannot list {folder}: {error.strerror}") from error
    return folders, [file for file in files if suffix_of(file) in suffixes and not _is_note(file)]


def frame_files(files: list[Path]) -> list[Path]:
    """Those of a folder's files that each hold one frame. None do where each holds a whole video."""
    for suffix in (".json", ".txt", ".npy"):
        alike = [file for file in files if suffix_of(file) == suffix]
        # A file without a number, such as classes.txt, is no frame, unless it is the only one.
        alike = [file for file in alike if re.search("[0-9]", file.stem)] or (alike if len(files) == 1 else [])
        if 2 * len(alike) < len(files):
            continue
        votes = [holds_one_frame(file) for file in alike[:: len(alike) // _FILES_LOOKED_AT + 1]]
        if votes.count(True) > votes.count(False) or (len(alike) > _FILES_LOOKED_AT and set(votes) == {None}):
            return alike
    return []


def _is_note(file: Path) -> bool:
    return file.suffix.lower() == ".txt" and file.stem.lower() in ("readme", "notes", "classes", "license")
