"""The ways in which JSON files arrange their frames: OpenPose, AlphaPose, MMPose, COCO results and our own."""

from pathlib import Path
from typing import Any

from gait_sdk.errors import GaitError
from gait_sdk.readers.contents import FORMAT_NAME, Contents
from gait_sdk.readers.json_records import FRAME_KEYS, PEOPLE_KEYS, POSE_KEYS, Records, first_key, label_in
from gait_sdk.readers.json_stream import JsonStream, open_json
from gait_sdk.readers.saved import check_version, make_track, read_json_poses, read_json_tracks
from gait_sdk.readers.text import some

_LIST_KEYS = ("instance_info", "frames", "annotations", "results")
_ONE_PICTURE = "0"


def read_json(path: Path) -> Contents:
    records, contents = Records(), None
    with open_json(path) as stream:
        if stream.peek() == "{":
            contents = _read_object(stream, records, _ONE_PICTURE)
        else:
            _read_list(stream, records, _ONE_PICTURE)
        stream.finish()
    return contents or records.contents()


def add_json_frame(path: Path, records: Records) -> None:
    """Add a file that holds one frame, which its name numbers."""
    with open_json(path) as stream:
        (_read_object if stream.peek() == "{" else _read_list)(stream, records, path.name)
        stream.finish()


def holds_one_frame(path: Path) -> bool:
    """Whether this is OpenPose's or MMPose's file for a single picture. Reads only as far as the first record."""
    with open_json(path) as stream:
        if stream.peek() == "{":
            for key in stream.members():
                if key in PEOPLE_KEYS:
                    return True
                if key in _LIST_KEYS:
                    break
                if key == "tracks" or (stream.peek() in "[{" and key not in ("meta_info", "part_candidates")):
                    return False
                stream.value()
        for _ in stream.items():
            first = stream.value()
            return isinstance(first, dict) and not first_key(first, FRAME_KEYS + PEOPLE_KEYS)
        return True


def _read_list(stream: JsonStream, records: Records, picture: str) -> None:
    if stream.peek() != "[":
        stream.value()
        raise GaitError("the JSON holds a single value where a list or an object is needed")
    numbered = None
    for position in stream.items():
        item = stream.value()
        if not isinstance(item, dict):
            # A frame given by its place alone: a list of people, or one bare pose.
            is_people = isinstance(item, list) and item and isinstance(item[0], dict)
            records.add_frame(str(position), item if is_people else [item])
            continue
        frame = label_in(item, FRAME_KEYS)
        numbered = bool(frame) if numbered is None else numbered
        if numbered != bool(frame):
            raise GaitError(
                f'record {position if frame else position + 1} has no "image_id" or "frame_id", and others do'
            )
        if people := first_key(item, PEOPLE_KEYS):
            records.add_frame(frame or str(position), item[people])
        elif frame or "keypoint_scores" in item or picture != _ONE_PICTURE or not first_key(item, POSE_KEYS):
            records.add_person(frame or picture, item)
        else:
            raise GaitError('the records have no "image_id" or "frame_id", so they could be frames or people')


def _read_object(stream: JsonStream, records: Records, picture: str) -> Contents | None:
    """Returns the contents of a file that holds finished tracks. All other poses go to `records`."""
    header: dict[str, Any] = {}
    saved, walk, format, known = None, None, None, False
    for key in stream.members():
        if key == "tracks" and stream.peek() == "[":
            if header.get("format") == FORMAT_NAME and "version" in header:
                check_version(header["version"])
            saved = read_json_tracks(stream)
        elif key == "keypoints" and stream.peek() == "[" and picture == _ONE_PICTURE:
            walk = read_json_poses(stream)
        elif key in _LIST_KEYS and stream.peek() == "[":
            _read_list(stream, records, picture)
        elif key in PEOPLE_KEYS:
            records.add_frame(picture, stream.value())
        else:
            value = stream.value()
            if key == "meta_info" and isinstance(value, dict):
                records.joint_names = _joint_names(value)
            elif key != "categories" and (people := _people_of_picture(value)) is not None:  # COCO's name the joints
                records.add_frame(key, people)
                format = "AlphaPose JSON, keyed by image"
            elif len(header) < 100:
                header[key] = value if isinstance(value, str | int | float) else None
                continue
            else:
                break
        known = True
    if walk is not None:
        return Contents("JSON", [make_track(walk, header.get("fps"), header.get("track_id"), 0)], 17)
    if saved and header.get("format") == FORMAT_NAME:
        check_version(header.get("version"))
        return saved
    if not known or saved:
        raise GaitError(f"not a known layout of poses: the JSON object has the keys {some(header) or '(none)'}")
    records.format = format or records.format
    return None


def _people_of_picture(value: Any) -> Any:
    if isinstance(value, dict) and (key := first_key(value, PEOPLE_KEYS)):
        return value[key]
    if isinstance(value, list) and (not value or (isinstance(value[0], dict) and first_key(value[0], POSE_KEYS))):
        return value
    return None


def _joint_names(meta: dict[str, Any]) -> list[str] | None:
    names = meta.get("keypoint_id2name")
    return [str(names.get(str(index), index)) for index in range(len(names))] if isinstance(names, dict) else None
