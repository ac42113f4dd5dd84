"""Reading a table's header: which columns hold which joint, the frame, the person and the video."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.joints import joint_key, positions_by_name, words
from gait_sdk.readers.text import quote

GAITGRAPH = "GaitGraph CSV"
X, Y, Z, CONFIDENCE = range(4)
_AXES = {"x": X, "y": Y, "z": Z} | dict.fromkeys(
    ("c", "conf", "confidence", "likelihood", "p", "prob", "probability", "s", "score", "v", "vis", "visibility"),
    CONFIDENCE,
)
_UNITS = ("px", "pixel", "pixels", "norm")
# Each in order of preference.
_FRAME = ("frame", "frameid", "frameidx", "frameindex", "framenumber", "framenum", "frameno")
_PICTURE = ("imagename", "imageid", "image", "imagepath", "img", "framename", "filename", "file", "path")
_ROW_NUMBER = ("index", "unnamed0")
_PERSON = ("trackid", "trackerid", "track", "personid", "person", "individual", "idx", "id")
_JOINT = ("joint", "jointname", "landmark", "landmarkname", "keypoint", "keypointname", "bodypart", "name")
_JOINT_NUMBER = ("jointid", "landmarkid", "landmarkindex", "keypointid", "keypointindex", "id")
_GROUP = re.compile(
    "(video|clip|sequence|seq|walk|trial|take|recording|session|subject|participant|camera|view)(id|name|path|file)?"
)
_TIME = re.compile("(?:time|timestamp|t)(|s|sec|secs|seconds|ms|msec|milliseconds)|(seconds|milliseconds)")
PICTURE_SUFFIX = re.compile(r"\.(jpe?g|png|bmp|webp|tiff?)$", re.IGNORECASE)
VIDEO_SUFFIX = re.compile(r"\.(mp4|avi|mov|mkv|webm|m4v|mpe?g|wmv)$", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """Column numbers. A pose's are [17, 4], for x, y, z and confidence, with -1 for one that is not there."""

    format: str
    names: list[str]
    joints: int
    poses: dict[str, np.ndarray]  # by person, where a row holds several; [1, 4] where a row holds one joint
    frame: int | None = None
    person: int | None = None
    joint: int | None = None
    time: int | None = None
    seconds_per_tick: float | None = None
    fps: int | None = None
    groups: list[int] = field(default_factory=list)


def is_header(row: Sequence[str]) -> bool:
    return _has_coords(row) or len({axis for _, axis in map(_joint_and_axis, row)} & {X, Y}) == 2


def parse_header(rows: Sequence[list[str]], first_row: Sequence[str]) -> Header:
    """`rows` ends with the header. The first row of data tells a column of pictures from one of videos."""
    names = [name.strip() for name in rows[-1]]
    if _has_coords(names):
        return _deeplabcut(rows)
    keys = ["".join(words(name)) for name in names]

    def find(candidates: Sequence[str], taken: int | None = None) -> int | None:
        return next((keys.index(key) for key in candidates if key in keys and keys.index(key) != taken), None)

    joints = _joint_columns([_joint_and_axis(name) for name in names], names)
    joint = find(_JOINT + _JOINT_NUMBER) if list(joints) == [""] else None
    frame, picture, person = find(_FRAME), find(_PICTURE), find(_PERSON, taken=joint)
    groups = [column for column, key in enumerate(keys) if _GROUP.fullmatch(key)]
    if picture is not None:
        example = first_row[picture].strip() if picture < len(first_row) else ""
        if frame is None and not VIDEO_SUFFIX.search(example):
            frame = picture
        elif not PICTURE_SUFFIX.search(example) and keys[picture] in ("filename", "file", "path"):
            groups.append(picture)
    time, seconds_per_tick = _time_column(keys)
    if frame is None and time is None and person is None and joint is None:
        frame = 0 if not names[0] else find(_ROW_NUMBER)  # as pandas writes its index
    if joint is None and list(joints) == [""]:
        raise GaitError('the x and y columns name no joint: add a "joint" column, or name them like left_knee_x')
    if joint is not None and frame is None and time is None:
        raise GaitError("a table with a row for each joint needs a frame column")
    pose = np.array(list(joints.values())) if joint is not None else _pose_columns(joints)
    is_gaitgraph = frame is not None and keys[frame] == "imagename" and person is None
    format = GAITGRAPH if is_gaitgraph else "MediaPipe CSV" if len(joints) == 33 else "CSV"
    return Header(
        format, names, len(joints), {"": pose}, frame, person, joint, time, seconds_per_tick, find(["fps"]), groups
    )


def _has_coords(row: Sequence[str]) -> bool:
    return {"coords", "x", "y"} <= {cell.strip().lower() for cell in row}


def _joint_and_axis(name: str) -> tuple[str, int | None]:
    parts = [word for word in words(name[:200]) if word not in _UNITS]
    if parts and parts[-1] in _AXES:
        return "_".join(parts[:-1]), _AXES[parts[-1]]
    if parts and parts[0] in _AXES:
        return "_".join(parts[1:]), _AXES[parts[0]]
    return "", None


def _joint_columns(labels: Sequence[tuple[str, int | None]], names: Sequence[str]) -> dict[str, list[int]]:
    joints: dict[str, list[int]] = {}
    spelling: dict[str, str] = {}
    for column, (joint, axis) in enumerate(labels):
        if axis is not None:
            columns = joints.setdefault(spelling.setdefault(joint_key(joint), joint), [-1] * 4)
            if columns[axis] >= 0 and joint:
                raise GaitError(
                    f"two columns hold the same value: {quote(names[columns[axis]])}, {quote(names[column])}"
                )
            columns[axis] = column
    return {joint: columns for joint, columns in joints.items() if min(columns[X], columns[Y]) >= 0}


def _pose_columns(joints: dict[str, list[int]]) -> np.ndarray:
    return np.array([*joints.values(), [-1] * 4])[positions_by_name(list(joints))]


def _time_column(keys: Sequence[str]) -> tuple[int | None, float | None]:
    for column, key in enumerate(keys):
        if match := _TIME.fullmatch(key):
            unit = match[1] or match[2]
            return column, None if not unit else 1e-3 if unit.startswith("m") else 1.0
    return None, None


def _deeplabcut(rows: Sequence[list[str]]) -> Header:
    """Three or four header rows, each named in the frame's column: scorer, individuals, bodyparts, coords."""
    coords = [cell.strip().lower() for cell in rows[-1]]
    frame = coords.index("coords")
    padded = ([cell.strip() for cell in row] + [""] * len(coords) for row in rows)
    levels = {row[frame].lower(): row[: len(coords)] for row in padded}
    if "bodyparts" not in levels:
        raise GaitError('a DeepLabCut table needs a "bodyparts" row above its "coords" row')
    parts, owners = levels["bodyparts"], levels.get("individuals", [""] * len(coords))
    names = [f"{part} {axis}" for part, axis in zip(parts, coords, strict=True)]
    poses, count = {}, 0
    # "single" is DeepLabCut's owner for points of the scene.
    for person in dict.fromkeys(o for o, axis in zip(owners, coords, strict=True) if axis == "x" and o != "single"):
        labels = [(p, _AXES.get(a) if o == person else None) for p, a, o in zip(parts, coords, owners, strict=True)]
        joints = _joint_columns(labels, names)
        poses[person], count = _pose_columns(joints), len(joints)
    if not poses:
        raise GaitError("the DeepLabCut table names no individual")
    return Header("DeepLabCut CSV", names, count, poses, frame)
