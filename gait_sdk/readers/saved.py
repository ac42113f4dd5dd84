"""Reading back the two formats of `write_poses`."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.collector import BLOCK
from gait_sdk.readers.contents import FORMAT_NAME, FORMAT_VERSION, MAX_FRAME_NUMBER, Contents, Detections
from gait_sdk.readers.joints import pick_joints
from gait_sdk.readers.json_records import to_poses
from gait_sdk.readers.json_stream import JsonStream
from gait_sdk.readers.text import quote


def check_version(version: Any) -> None:
    if not isinstance(version, int | float) or not version >= 1:
        raise GaitError(f"the format version is {quote(version)}, and a number is needed")
    if version > FORMAT_VERSION:
        raise GaitError(f"format version {version} is newer than this release reads ({FORMAT_VERSION}): upgrade")


def read_json_tracks(stream: JsonStream) -> Contents:
    tracks = []
    for _ in stream.items():
        fields = {key: read_json_poses(stream) if key == "keypoints" else stream.value() for key in stream.members()}
        if "keypoints" not in fields:
            raise GaitError('a track has no "keypoints"')
        tracks.append(
            make_track(fields["keypoints"], fields.get("fps"), fields.get("track_id"), fields.get("start_frame", 0))
        )
    return Contents(f"{FORMAT_NAME} JSON", tracks, 17)


def read_array_tracks(arrays: Mapping[str, np.ndarray], keypoints: np.ndarray) -> list[Detections]:
    """Tracks that lie end to end in `keypoints` [frames,17,3], with their `length` and other fields beside them."""
    lengths = np.atleast_1d(arrays["length"])
    if lengths.ndim != 1 or lengths.dtype.kind not in "iu" or (lengths < 1).any() or lengths.sum() != len(keypoints):
        raise GaitError(f'"length" does not divide the {len(keypoints)} frames of "keypoints" into tracks')
    try:
        fields = [
            np.broadcast_to(arrays.get(name, np.array(default)), lengths.shape).tolist()
            for name, default in (("fps", None), ("track_id", None), ("start_frame", 0))
        ]
    except ValueError as error:
        raise GaitError('"fps", "track_id" and "start_frame" need one value for each track') from error
    if "format" in arrays:
        try:
            fields[1] = [json.loads(text or "null") for text in fields[1]]
        except (ValueError, TypeError, RecursionError) as error:
            raise GaitError('"track_id" must hold each id as JSON text') from error
    return [make_track(*values) for values in zip(np.split(keypoints, np.cumsum(lengths)[:-1]), *fields, strict=True)]


def read_json_poses(stream: JsonStream) -> np.ndarray:
    blocks, rows = [], []
    for _ in stream.items():
        rows.append(stream.value())
        if len(rows) == BLOCK:
            blocks.append(pick_joints(to_poses(rows)))
            rows = []
    return np.concatenate([*blocks, pick_joints(to_poses(rows)) if rows else np.empty((0, 17, 3), np.float32)])


def make_track(keypoints: np.ndarray, fps: Any, track_id: Any, start_frame: Any) -> Detections:
    if not isinstance(fps, int | float | None):
        raise GaitError(f'"fps" is {quote(fps)}, and a number is needed')
    if not isinstance(track_id, int | str | None):
        track_id = _whole("track_id", track_id)
    return Detections.of_track(keypoints, fps, track_id, _whole("start_frame", start_frame))


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, int | float) or not abs(value) <= MAX_FRAME_NUMBER or value != int(value):
        raise GaitError(f'"{name}" is {quote(value)}, and a whole number is needed')
    return int(value)
