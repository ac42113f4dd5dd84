"""Choosing the reader for a file or folder."""

from pathlib import Path

from gait_sdk.errors import GaitError, naming
from gait_sdk.readers.arrays import read_arrays
from gait_sdk.readers.contents import Contents
from gait_sdk.readers.csv_file import read_csv
from gait_sdk.readers.csv_header import PICTURE_SUFFIX
from gait_sdk.readers.json_file import add_json_frame, read_json
from gait_sdk.readers.json_records import Records
from gait_sdk.readers.labels import Labels, holds_labels
from gait_sdk.readers.listing import SUFFIXES, frame_files, list_folder
from gait_sdk.readers.people import find_pose_files
from gait_sdk.readers.text import some
from gait_sdk.video import is_video

_KNOWN = ", ".join(sorted(SUFFIXES))


def read_files(path: Path) -> Contents:
    """The poses in a file or folder, as yet untracked."""
    with naming(path):
        contents = _read_folder(path) if path.is_dir() else _read_file(path)
        if not any(video.keypoints.any() for video in contents.videos):
            raise GaitError("holds no poses: no person was found in any frame")
        return contents


def _read_file(path: Path) -> Contents:
    size, suffix = path.stat().st_size, path.suffix.lower()
    if not path.is_file():
        raise GaitError("not a regular file: save the poses to one first")
    if not size:
        raise GaitError("the file is empty")
    if suffix == ".json":
        return read_json(path)
    if suffix in (".npy", ".npz"):
        return read_arrays(path)
    if suffix == ".txt" and holds_labels(path):
        labels = Labels()
        labels.add_file(path)
        return labels.contents("Ultralytics labels")
    if suffix in SUFFIXES:
        return read_csv(path)
    if PICTURE_SUFFIX.search(suffix):
        raise GaitError("this is a single picture: give a video, or a pose estimator's output for one")
    if suffix in (".pkl", ".pickle", ".pt", ".pth"):
        raise GaitError("pickles can run code and are never loaded: save the keypoints with numpy.save")
    raise GaitError(f"the name does not end in a pose format's suffix ({_KNOWN})")


def _read_folder(folder: Path) -> Contents:
    frames = frame_files(list_folder(folder)[1])
    if frames:
        return _read_frames(frames)
    found = [path for path in find_pose_files(folder, depth=1) if not is_video(path)]
    if not found:
        raise GaitError(f"the folder holds no pose files ({_KNOWN})")
    names = [path.relative_to(folder) for path in found]
    if len(found) > 1:
        raise GaitError(f"the folder holds {len(found)} separate recordings ({some(names, 3)}): give one of them")
    with naming(names[0]):
        return _read_folder(found[0]) if found[0].is_dir() else _read_file(found[0])


def _read_frames(files: list[Path]) -> Contents:
    if files[0].suffix.lower() == ".txt":
        labels = Labels()
        for file in files:
            with naming(file.name):
                labels.add_file(file)
        return labels.contents("Ultralytics label folder")
    records = Records()
    for file in files:
        with naming(file.name):
            add_json_frame(file, records)
    return records.contents(f"{records.format} folder")
