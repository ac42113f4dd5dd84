"""From a path to the poses in it: one file, or a folder with a file for each frame."""

from pathlib import Path

from gait_sdk.errors import InputError, naming
from gait_sdk.readers.contents import Contents
from gait_sdk.readers.listing import frame_files, list_folder
from gait_sdk.readers.names import PICTURE_SUFFIX
from gait_sdk.readers.parsing import SUFFIXES, parse_file, parse_frames
from gait_sdk.readers.people import find_pose_files
from gait_sdk.readers.text import some, suffix_of
from gait_sdk.video import is_video

_KNOWN = ", ".join(sorted(SUFFIXES))
_SMALLEST_TABLE = (
    "The smallest table that is read has a row for each frame, under left_shoulder_x,left_shoulder_y,… "
    "for both shoulders, elbows, wrists, hips, knees and ankles"
)


def read_files(path: Path, fps: float | None = None) -> Contents:
    """The poses in a file or folder, as yet untracked. `fps` is checked against the file's clock."""
    with naming(path):
        return _read_folder(path, fps) if path.is_dir() else _read_file(path, fps)


def _read_file(path: Path, fps: float | None) -> Contents:
    if not path.stat().st_size or not path.is_file():
        raise InputError("the file is empty" if path.is_file() else "not a regular file: save the poses to one first")
    if PICTURE_SUFFIX.search(path.suffix):
        raise InputError("this is a single picture: give a video, or a pose estimator's output for one")
    if suffix_of(path) in (".pkl", ".pickle", ".pt", ".pth"):
        raise InputError("pickles can run code and are never loaded: save the keypoints with numpy.save")
    return _parse(path, fps)


def _parse(source: Path | list[Path], fps: float | None) -> Contents:
    try:
        if isinstance(source, Path) and suffix_of(source) not in SUFFIXES:
            raise InputError(f"the name does not end in a pose format's suffix ({_KNOWN}), with or without .gz")
        contents = parse_file(source, fps) if isinstance(source, Path) else parse_frames(source, fps)
        if not any(video.keypoints.any() for video in contents.videos):
            raise InputError("holds no poses: no person was found in any frame")
    except InputError as error:
        raise InputError(f"{error}. {_SMALLEST_TABLE}" if "fps" not in str(error) else str(error)) from error
    return contents


def _read_folder(folder: Path, fps: float | None) -> Contents:
    if frames := frame_files(list_folder(folder)[1]):
        return _parse(frames, fps)
    found = [path for path in find_pose_files(folder, depth=1) if not is_video(path)]
    if not found:
        raise InputError(f"the folder holds no pose files ({_KNOWN})")
    names = [path.relative_to(folder) for path in found]
    if len(found) > 1:
        raise InputError(f"the folder holds {len(found)} separate recordings ({some(names, 3)}): give one of them")
    with naming(names[0]):
        return _read_folder(found[0], fps) if found[0].is_dir() else _read_file(found[0], fps)
