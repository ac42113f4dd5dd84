"""Saving tracks with their frame rate, as JSON or as NumPy arrays."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.files import private_path
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.readers.contents import FORMAT_NAME, FORMAT_VERSION

# Nine digits give every float32 back exactly.
_FRAME = "[" + ",".join(["[%.9g,%.9g,%.9g]"] * 17) + "]"


def write_poses(path: str | os.PathLike[str], tracks: PoseSequence | Iterable[PoseSequence]) -> None:
    """Write a .json or .npz file that `read_poses` reads back exactly, and that only its owner can open."""
    path = Path(path)
    tracks = list(tracks) if isinstance(tracks, Iterable) else [tracks]
    writer = {".json": _write_json, ".npz": _write_npz}.get(path.suffix.lower())
    if writer is None:
        raise GaitError(f"cannot write {path}: the name must end in .json or .npz")
    if not tracks:
        raise GaitError(f"cannot write {path}: there are no tracks")
    if not all(isinstance(track, PoseSequence) for track in tracks):
        raise GaitError(f"cannot write {path}: each track must be a PoseSequence(keypoints, fps)")
    with private_path(path) as partial:
        writer(partial, tracks)


def _track_id(track: PoseSequence) -> int | str | None:
    return track.track_id.item() if isinstance(track.track_id, np.generic) else track.track_id


def _write_json(path: Path, tracks: list[PoseSequence]) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.write(f'{{"format": "{FORMAT_NAME}", "version": {FORMAT_VERSION}, "tracks": [\n')
        for number, track in enumerate(tracks):
            fields = json.dumps({"track_id": _track_id(track), "fps": track.fps, "start_frame": int(track.start_frame)})
            out.write((",\n" if number else "") + fields[:-1] + ', "keypoints": [\n')
            for frame, pose in enumerate(track.keypoints):
                out.write((",\n" if frame else "") + _FRAME % tuple(pose.ravel().tolist()))
            out.write("\n]}")
        out.write("\n]}\n")


def _write_npz(path: Path, tracks: list[PoseSequence]) -> None:
    with path.open("wb") as out:
        np.savez(
            out,
            format=FORMAT_NAME,
            version=FORMAT_VERSION,
            keypoints=np.concatenate([track.keypoints for track in tracks]),
            length=[len(track) for track in tracks],
            fps=[track.fps for track in tracks],
            start_frame=[track.start_frame for track in tracks],
            # An id is a number, a string or None, and only pickle could hold those in one array.
            track_id=[json.dumps(_track_id(track)) for track in tracks],
        )
