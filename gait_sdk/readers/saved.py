"""The two formats that keep tracks with their frame rate: writing them, and reading them back."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.files import private_path
from gait_sdk.poses.joints import pick_joints
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.timing import MAX_FRAME_NUMBER
from gait_sdk.readers.contents import Contents, Detections
from gait_sdk.readers.text import quote

FORMAT_NAME = "gait-poses"
FORMAT_VERSION = 1
_FIELDS = {"fps": None, "track_id": None, "start_frame": 0, "estimator": None}  # with the value where one is left out
_AS_JSON = ("track_id", "estimator")  # a number, a string or None: only pickle could hold those in one array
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
    values = {name: getattr(track, name) for name in _FIELDS}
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
    columns: Any = {
        name: [json.dumps(row[name]) if name in _AS_JSON else row[name] for row in rows] for name in _FIELDS
    }
    columns.update(keypoints=np.concatenate([track.keypoints for track in tracks]), length=list(map(len, tracks)))
    with path.open("wb") as out:
        np.savez(out, format=FORMAT_NAME, version=FORMAT_VERSION, **columns)


def is_saved(tree: Any) -> bool:
    """Whether a JSON document or an archive is ours. Fails if it is of a later release."""
    if not isinstance(tree, dict) or not isinstance(tree.get("format"), str) or tree["format"] != FORMAT_NAME:
        return False
    version = tree.get("version", FORMAT_VERSION)
    if not isinstance(version, int | float) or not version >= 1:
        raise InputError(f"the format version is {quote(version)}, and a number is needed")
    if version > FORMAT_VERSION:
        raise InputError(f"format version {version} is newer than this release reads ({FORMAT_VERSION}): upgrade")
    return True


def read_saved_json(pieces: Iterable[Any]) -> Contents:
    try:
        tracks = [_track(track) for piece in pieces if is_saved(piece) for track in piece["tracks"]]
    except (KeyError, TypeError, ValueError, IndexError, OverflowError) as error:
        raise InputError('"tracks" must be a list of objects, each with "keypoints" as [frames, 17, 3]') from error
    return Contents(f"{FORMAT_NAME} JSON", tracks, 17)


def read_packed_tracks(arrays: dict[str, Any]) -> Contents:
    """Tracks that lie end to end in `keypoints` [frames,17,3], with their `length` and other fields beside them."""
    lengths, keypoints, ours = np.atleast_1d(arrays["length"]), arrays["keypoints"], is_saved(arrays)
    if lengths.ndim != 1 or lengths.dtype.kind not in "iu" or (lengths < 1).any() or lengths.sum() != len(keypoints):
        raise InputError(f'"length" does not divide the {len(keypoints)} frames of "keypoints" into tracks')
    try:
        columns = {name: np.broadcast_to(arrays[name], lengths.shape).tolist() for name in _FIELDS if name in arrays}
        columns |= {n: [json.loads(text or "null") for text in columns[n]] for n in _AS_JSON if ours and n in columns}
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{', '.join(_FIELDS)} need one value for each track, and ids their JSON text") from error
    columns["keypoints"] = np.split(keypoints, np.cumsum(lengths)[:-1])
    tracks = [_track(dict(zip(columns, values, strict=True))) for values in zip(*columns.values(), strict=True)]
    return Contents(f"{FORMAT_NAME} NPZ" if ours else "NumPy array", tracks, keypoints.shape[1], doubt=0 if ours else 2)


def _track(fields: dict[str, Any]) -> Detections:
    poses = np.asarray(fields["keypoints"], np.float32)
    fps, track_id, start, estimator = (fields.get(name, default) for name, default in _FIELDS.items())
    if poses.ndim != 3 or not isinstance(fps, int | float | None) or not isinstance(estimator, str | None):
        raise InputError('a track needs "keypoints" as [frames, 17, 3], "fps" as a number and "estimator" as text')
    track_id = track_id if isinstance(track_id, int | str | None) else _whole("track_id", track_id)
    track = Detections.of_track(pick_joints(poses), fps, track_id, _whole("start_frame", start))
    return replace(track, estimator=estimator)


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, int | float) or not abs(value) <= MAX_FRAME_NUMBER or value != int(value):
        raise InputError(f'"{name}" is {quote(value)}, and a whole number is needed')
    return int(value)
