"""Parsed walks on disk: one flat file of keypoints to map, and an index that is written last."""

import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from importlib.metadata import version
from pathlib import Path

import numpy as np
from filelock import FileLock

from gait_sdk.errors import GaitError
from gait_sdk.files import private_path
from gait_sdk.readers.listing import SUFFIXES
from gait_sdk.video.sources import VIDEO_SUFFIXES
from training.datasets.dataset import Skipped
from training.datasets.source import Labels, Options, Source, Walk
from training.datasets.walks import PER_WALK, WalkSet

FORMAT_VERSION = 2  # part of the folder's name, so releases with different formats never read each other's cache
FRAME_BYTES = 17 * 3 * 4
_WATCHED = (*SUFFIXES, *VIDEO_SUFFIXES, ".pkl")
_MAX_DEPTH = 8  # also ends a loop of links


@dataclass(frozen=True, eq=False)
class Parsed:
    walks: WalkSet
    test: np.ndarray  # per walk
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]


def cache_root() -> Path:
    if os.environ.get("GAIT_CACHE"):
        return Path(os.environ["GAIT_CACHE"]).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lugan-gait"


def parse_once(
    source: Source, options: Options, trust: bool = False, progress: Callable[[int], None] | None = None
) -> Parsed:
    """The source's walks from the cache, which is filled first if it is missing, damaged or out of date."""
    paths = [path.resolve() for path in source.files]
    if any(cache_root().resolve().is_relative_to(path) for path in paths):
        raise GaitError(f"the cache {cache_root()} would lie inside the data set: set GAIT_CACHE to another folder")
    key = hashlib.sha256(os.fsencode(repr((source.protocol.name, paths, options)))).hexdigest()[:24]
    with _locked(cache_root() / f"walks-v{FORMAT_VERSION}-{key}") as folder:
        if trust and (parsed := _load(folder, None)):
            return parsed
        stamp = _stamp(paths)  # before reading, so that a change made meanwhile shows next time
        if parsed := _load(folder, stamp):
            return parsed
        _write(folder, source, stamp, progress)
        if parsed := _load(folder, stamp):
            return parsed
    raise GaitError(f"cannot read back the cache in {folder}: set GAIT_CACHE to another folder")


@contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    """Of several processes, as under torchrun, one parses and the others wait for its result."""
    lock = FileLock(folder / "lock", mode=0o600)
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise GaitError(f"cannot keep a cache in {folder.parent}: {error.strerror}. Set GAIT_CACHE") from error
    try:
        yield folder
    finally:
        lock.release()


def _stamp(paths: list[Path]) -> str:
    """Changes when a pose file is added, removed, renamed or rewritten, or another release would read it."""
    digest = hashlib.sha256(version("lugan-gait").encode())
    for path in paths:
        for line in _states(str(path), path.is_dir(), _MAX_DEPTH):
            digest.update(os.fsencode(line))
    return digest.hexdigest()


def _states(path: str, is_folder: bool, depth: int) -> Iterator[str]:
    try:
        if not is_folder:
            state = os.stat(path)  # noqa: PTH116 (there are millions, and a Path for each would double the time)
            yield f"{path}\0{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}\0"
            return
        with os.scandir(path) as scan:
            entries = sorted((entry.path, entry.is_dir()) for entry in scan if not entry.name.startswith("."))
    except OSError as error:
        yield f"{path}\0{error.errno}\0"
        return
    for inner, inner_is_folder in entries:
        if depth if inner_is_folder else inner.lower().endswith(_WATCHED):
            yield from _states(inner, inner_is_folder, depth - 1)


def _write(folder: Path, source: Source, stamp: str, progress: Callable[[int], None] | None) -> None:
    for name in ("index.npz", "keypoints.f32"):
        (folder / name).unlink(missing_ok=True)
    for leftover in folder.glob(".partial-*"):  # of a run that was killed
        shutil.rmtree(leftover)
    columns: dict[str, list] = {name: [] for name in (*(field.name for field in fields(Labels)), "lengths", "fps")}
    skipped, notes = [], []
    with private_path(folder / "keypoints.f32") as partial, partial.open("wb") as stream:
        for entry in source.read():
            if isinstance(entry, Walk):
                stream.write(entry.poses.keypoints.astype("<f4", copy=False).tobytes())
                row = vars(entry.labels) | {"lengths": len(entry.poses.keypoints), "fps": entry.poses.fps}
                for name, value in row.items():
                    columns[name].append(value)
            elif isinstance(entry, Skipped):
                skipped.append((entry.walk, entry.reason))
            else:
                notes.append(entry.text)
            if progress:
                progress(len(columns["name"]) + len(skipped))
    kinds = {field.name: field.type for field in fields(Labels)} | {"lengths": np.int64, "fps": float}
    about = json.dumps({"version": FORMAT_VERSION, "stamp": stamp, "skipped": skipped, "notes": notes})
    arrays = {name: np.array(values, kinds[name]) for name, values in columns.items()}  # type: ignore[arg-type]
    with private_path(folder / "index.npz") as partial:
        np.savez(partial, **arrays, about=np.frombuffer(about.encode(), np.uint8))  # type: ignore[arg-type]


def _load(folder: Path, stamp: str | None) -> Parsed | None:
    try:
        with np.load(folder / "index.npz", allow_pickle=False) as file:
            index = dict(file)
        about = json.loads(index["about"].tobytes())
        frames = int(index["lengths"].sum())
        if stamp not in (None, about["stamp"]) or (folder / "keypoints.f32").stat().st_size != frames * FRAME_BYTES:
            return None
        shape = (frames, 17, 3)
        keypoints = np.memmap(folder / "keypoints.f32", "<f4", "r", shape=shape) if frames else np.zeros(shape, "<f4")
        index["offsets"] = np.cumsum(index["lengths"]) - index["lengths"]
        walks = WalkSet(keypoints, **{name: index[name] for name in PER_WALK})
        return Parsed(walks, index["test"], tuple(Skipped(*item) for item in about["skipped"]), tuple(about["notes"]))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
