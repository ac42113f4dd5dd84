"""Reading back the two formats of `write_poses`."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.arrays import as_numbers
from gait_sdk.poses.joints import pick_joints
from gait_sdk.poses.timing import MAX_FRAME_NUMBER
from gait_sdk.poses.writing import AS_JSON, FIELDS, FORMAT_NAME, FORMAT_VERSION
from gait_sdk.readers.contents import Contents, Detections
from gait_sdk.readers.text import quote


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
        columns = {name: np.broadcast_to(arrays[name], lengths.shape).tolist() for name in FIELDS if name in arrays}
        columns |= {n: [json.loads(text or "null") for text in columns[n]] for n in AS_JSON if ours and n in columns}
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{', '.join(FIELDS)} need one value for each track, and ids their JSON text") from error
    columns["keypoints"] = np.split(keypoints, np.cumsum(lengths)[:-1])
    tracks = [_track(dict(zip(columns, values, strict=True))) for values in zip(*columns.values(), strict=True)]
    format = f"{FORMAT_NAME} NPZ" if ours else "NumPy array"
    return Contents(format, tracks, keypoints.shape[1], order="fixed" if ours else "counted")


def _track(fields: dict[str, Any]) -> Detections:
    poses = as_numbers(fields["keypoints"])
    fps, track_id, start, estimator = (fields.get(name, default) for name, default in FIELDS.items())
    if poses.ndim != 3 or not isinstance(fps, int | float | None) or not isinstance(estimator, str | None):
        raise InputError('a track needs "keypoints" as [frames, 17, 3], "fps" as a number and "estimator" as text')
    track_id = track_id if isinstance(track_id, int | str | None) else _whole("track_id", track_id)
    track = Detections.of_track(pick_joints(poses), fps, track_id, _whole("start_frame", start))
    return replace(track, estimator=estimator)


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, int | float) or not abs(value) <= MAX_FRAME_NUMBER or value != int(value):
        raise InputError(f'"{name}" is {quote(value)}, and a whole number is needed')
    return int(value)
