"""Saving tracks with their frame rate, as JSON or as NumPy arrays."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.files import private_path
from gait_sdk.poses.sequence import PoseSequence

FORMAT_NAME = "gait-poses"
FORMAT_VERSION = 1
FIELDS = {"fps": None, "track_id": None, "start_frame": 0, "estimator": None}  # with the value where one is left out
AS_JSON = ("track_id", "estimator")  # a number, a string or None: only pickle could hold those in one array
_FRAME = "[" + ",".join(["[%.9g,%.9g,%.9g]"] * 17) + "]"  # nine digits give every float32 back exactly


def write_poses(path: str | os.PathLike[str], tracks: PoseSequence | Iterable[PoseSequence]) -> None:
    """Write a .json or .npz file that `read_poses` reads back exactly, with mode 600."""
    path = Path(path)
    tracks = list(tracks) if isinstance(tracks, Iterable) else [tracks]
    writer = {".json": _write_json, ".npz": _write_npz}.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"cannot write {path}: the name must end in .json or .npz")
    if not tracks:
        raise InputError(f"cannot write {path}: there are no tracks")
    if not all(isinstance(track, PoseSequence) for track in tracks):
        raise InputError(f"cannot write {path}: each track must be a PoseSequence(keypoints, fps)")
    with private_path(path) as partial:
        writer(partial, tracks)


def _fields(track: PoseSequence) -> dict[str, Any]:
    values = {name: getattr(track, name) for name in FIELDS}
    return {name: value.item() if isinstance(value, np.generic) else value for name, value in values.items()}


def _write_json(path: Path, tracks: list[PoseSequence]) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.write(f'{{"format": "{FORMAT_NAME}", "version": {FORMAT_VERSION}, "tracks": [\n')
        for number, track in enumerate(tracks):
            out.write((",\n" if number else "") + json.dumps(_fields(track))[:-1] + ', "keypoints": [\n')
            for frame, pose in enumerate(track.keypoints):
                out.write((",\n" if frame else "") + _FRAME % tuple(pose.ravel().tolist()))
            out.write("\n]}")
        out.write("\n]}\n")


def _write_npz(path: Path, tracks: list[PoseSequence]) -> None:
    rows = list(map(_fields, tracks))
    columns: Any = {name: [json.dumps(row[name]) if name in AS_JSON else row[name] for row in rows] for name in FIELDS}
    columns.update(keypoints=np.concatenate([track.keypoints for track in tracks]), length=list(map(len, tracks)))
    with path.open("wb") as out:
        np.savez(out, format=FORMAT_NAME, version=FORMAT_VERSION, **columns)
