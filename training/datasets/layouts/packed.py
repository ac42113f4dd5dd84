"""Walks end to end in one `.npz` file: 2D `keypoints`, or 3D `joints_mm` that virtual cameras film."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.units import to_pixels
from training.datasets.cache import Parsed
from training.datasets.dataset import Protocol
from training.datasets.labels import view_label
from training.datasets.source import Options
from training.datasets.walks import WalkSet

MAX_BYTES = 16 << 30  # unpacked
_NEEDED = ("keypoints", "length", "subject")
_PER_WALK = ("length", "subject", "view", "condition", "in_gallery")


def holds_motion(path: Path) -> bool:
    """Whether the walks are 3D."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise GaitError(f"{path} unpacks to more than {MAX_BYTES >> 30} GB: lay so large a set out in folders")
            return "joints_mm.npy" in archive.namelist()
    except (OSError, zipfile.BadZipFile) as error:
        raise GaitError(f"{path} is not a packed set of walks: {error}") from error


def read(path: Path, options: Options) -> tuple[Protocol, Parsed]:
    """There is nothing to parse, so these are not cached. A file named `*_test.npz` holds test people."""
    test = path.stem.lower().replace("-", "_").split("_")[-1] == "test"
    if holds_motion(path):
        from training.datasets.filming import film_motion  # needs torch

        name, arrays = "3D walks, filmed by virtual cameras", film_motion(path)
    else:
        name, arrays = "Packed 2D walks", _load(path)
    walks = _as_walks(path, arrays, options)
    protocol = Protocol(name, fixed_split=test, fixed_roles="in_gallery" in arrays)
    return protocol, Parsed(walks, np.full(len(walks), test), (), ())


def _load(path: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as file:
            missing = [name for name in _NEEDED if name not in file]
            if missing:
                raise GaitError(f"{path} is not a packed set of walks: it has no {' or '.join(map(repr, missing))}")
            return {name: file[name] for name in ("keypoints", "fps", *_PER_WALK) if name in file}
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise GaitError(f"{path} is not a packed set of walks: {error}") from error


def _as_walks(path: Path, arrays: dict[str, np.ndarray], options: Options) -> WalkSet:
    keypoints, lengths = arrays["keypoints"], arrays["length"]
    if lengths.ndim != 1 or lengths.dtype.kind not in "iu" or (lengths < 1).any():
        raise GaitError(f"{path}: 'length' must give each walk's number of frames, 1 or more")
    if keypoints.shape != (lengths.sum(), 17, 3) or keypoints.dtype.kind not in "fiu":
        raise GaitError(f"{path}: 'keypoints' must be numbers [{lengths.sum()}, 17, 3], not {list(keypoints.shape)}")
    for name in _PER_WALK:
        if name in arrays and arrays[name].shape != lengths.shape:
            raise GaitError(f"{path}: {name!r} must have one entry for each of the {len(lengths)} walks")
    fps = np.asarray(arrays.get("fps", options.fps or 0))
    if fps.dtype.kind not in "fiu" or fps.shape not in ((), lengths.shape) or not (np.isfinite(fps) & (fps > 0)).all():
        raise GaitError(f"{path} needs a frame rate above 0: store it as 'fps', or give --fps")
    in_gallery = arrays.get("in_gallery", np.zeros(len(lengths), bool))
    if in_gallery.dtype.kind not in "biu":
        raise GaitError(f"{path}: 'in_gallery' must be true or false for each walk")
    keypoints = to_pixels(keypoints.astype(np.float32, copy=False), options.image_size)
    keypoints.flags.writeable = False
    lengths, unknown = lengths.astype(np.int64), np.full(len(lengths), "")
    return WalkSet(
        keypoints,
        offsets=np.cumsum(lengths) - lengths,
        lengths=lengths,
        fps=np.broadcast_to(fps, lengths.shape).astype(float),
        name=np.array([f"walk {number}" for number in range(len(lengths))], str),
        subject=arrays["subject"].astype(str),
        view=np.array([view_label(view) for view in arrays.get("view", unknown).astype(str)], str),
        condition=arrays.get("condition", unknown).astype(str),
        in_gallery=in_gallery.astype(bool),
        is_probe=~in_gallery.astype(bool),
    )
