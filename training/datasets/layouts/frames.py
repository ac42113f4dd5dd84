"""What the benchmark layouts share: folders by depth, and a walk's folder of frames or of one pickle."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.skeletons import to_coco
from gait_sdk.readers.listing import list_folder
from gait_sdk.readers.numbering import number_frames
from training.datasets.array_pickle import read_array_pickle
from training.datasets.source import Note
from training.datasets.upright import head_direction

MAX_FRAMES = 100_000  # from a walk's first to its last; the longest in these benchmarks has about a thousand
MAX_FILE_BYTES = 64 << 20
CROP_NUMBERS = 53  # in a frame of Gait3D or GREW: two for the picture's size, then 17 × (x, y, confidence)

# A walk's files, as (name, content), to its keypoints; it counts the frames that it cannot read in `Damage`.
FrameReader = Callable[[list[tuple[str, bytes]], "Damage"], np.ndarray]


class Damage:
    """Counts frames that could not be read. Their walks go on without them."""

    def __init__(self) -> None:
        self.count, self.first, self.folder = 0, "", Path()

    def add(self, place: str) -> None:
        self.count, self.first = self.count + 1, self.first or str(self.folder / place)

    def notes(self) -> Iterator[Note]:
        if self.count:
            yield Note(f"Malformed frames left out: {self.count:,} (the first is {self.first})")


def folders_at(root: Path, depth: int) -> Iterator[tuple[Path, str]]:
    """Each folder that deep under `root`, with its relative path."""
    for folder in list_folder(root)[0]:
        if depth == 1:
            yield folder, folder.name
        else:
            yield from ((inner, f"{folder.name}/{name}") for inner, name in folders_at(folder, depth - 1))


def read_walk_folder(
    folder: Path, damage: Damage, ending: str = ".pkl", reader: FrameReader | None = None
) -> np.ndarray:
    """The walk in the files with that ending or, without any, in OpenGait's single pickle."""
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not entry.name.startswith(".")]
    frames = [entry for entry in entries if entry.name.lower().endswith(ending)]
    if frames and reader:
        damage.folder = folder
        return reader([(entry.name, _read(entry.path)) for entry in frames], damage)
    pickles = [entry for entry in entries if entry.name.lower().endswith(".pkl")]
    if len(pickles) != 1:
        raise GaitError("several pickles in one walk's folder" if pickles else f"no *{ending} file in its folder")
    poses = read_array_pickle(_read(pickles[0].path))
    if poses.ndim == 2 and poses.shape[1] == CROP_NUMBERS:
        poses = poses[:, 2:]
    if poses.ndim == 2 and poses.shape[1] in (17 * 3, 18 * 3):
        poses = poses.reshape(len(poses), poses.shape[1] // 3, 3)
    if poses.ndim != 3 or poses.shape[1] not in (17, 18) or poses.shape[2] not in (2, 3):
        raise GaitError(f"the pickle holds [T, {', '.join(map(str, poses.shape[1:]))}], and poses are [T, 17, 3]")
    return to_coco(poses)


def read_crop_walk(folder: Path, damage: Damage, ending: str) -> np.ndarray:
    """A walk of Gait3D or GREW. Neither says whether x or y comes first, so the order is that which sets it upright."""
    walk = read_walk_folder(folder, damage, ending, _read_text_frames)
    return walk[..., [1, 0, 2]] if head_direction(walk) == "left" else walk


def _read_text_frames(files: list[tuple[str, bytes]], damage: Damage) -> np.ndarray:
    numbers, poses = [], []
    for number, (name, content) in zip(frame_numbers([name for name, _ in files]), files, strict=True):
        try:
            values = [float(cell) for cell in content.decode("utf-8-sig").replace(",", " ").split()]
        except ValueError:
            values = []
        if len(values) == CROP_NUMBERS:
            numbers.append(number)
            poses.append(values[2:])
        else:
            damage.add(name)
    return on_timeline(numbers, np.array(poses, np.float32).reshape(-1, 17, 3))


def frame_numbers(names: list[str]) -> list[int]:
    videos, found, _ = number_frames(names)
    numbers = found.astype(int).tolist()
    if len(set(numbers)) < len(names) and len(set(videos)) > 1:
        raise GaitError("its folder holds the frames of several videos")
    return numbers


def on_timeline(numbers: Sequence[int], poses: np.ndarray) -> np.ndarray:
    """One row per frame number from the first to the last; a gap is time that passed, at confidence 0."""
    if not len(numbers):
        raise GaitError("nobody in any frame")
    places = np.asarray(numbers) - min(numbers)
    if places.max() >= MAX_FRAMES:
        raise GaitError(f"its frame numbers span more than {MAX_FRAMES:,}")
    walk = np.zeros((places.max() + 1, 17, 3), np.float32)
    walk[places] = poses
    return walk


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as stream:  # noqa: PTH123 (millions of files: no Path for each)
        if os.fstat(stream.fileno()).st_size > MAX_FILE_BYTES:
            raise GaitError(f"a file of more than {MAX_FILE_BYTES >> 20} MB")
        return stream.readall()
