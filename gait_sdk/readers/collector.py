"""Gathering a file's poses as its rows come, and choosing the columns that hold the body."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.anatomy import JointOrder, sample
from gait_sdk.poses.joints import NEEDED, coco_joints, pick_joints, wrong_joints
from gait_sdk.poses.skeletons import is_depth
from gait_sdk.poses.units import MIN_IMAGE_SIDE
from gait_sdk.readers.contents import MAX_POSES, Contents
from gait_sdk.readers.mapper import Poses, find_labels, find_poses
from gait_sdk.readers.names import IN_SPACE, OTHER, PIXELS, POSE, X, Z, seconds_per_tick, value_of, words
from gait_sdk.readers.nesting import unnest
from gait_sdk.readers.recordings import Label, Recordings, combine, encode, one_number
from gait_sdk.readers.rows import Cells, Rows, probe
from gait_sdk.readers.text import some

_MAX_CONFIDENCE = 1.5  # heat maps overshoot 1 a little
_MAX_JOINTS = 600  # MediaPipe's face, hands and body together have 543
_MAX_NAMES = 4000  # that are kept for messages
_STORED = ("fps", "width", "height")
_PATIENCE = 32  # groups of columns that are tried; and blocks, before a file that has shown no body is refused
# What gives a format away among its names and version, and the estimator where only one writes it.
_SIGNS = (
    ("JSON", "keypoint_scores", "MMPose JSON", None),
    ("JSON", "(?i)^alphapose|category_id.* idx", "AlphaPose JSON", "alphapose"),
    ("JSON", r"^1\.[0-3] .*pose_keypoints", "OpenPose JSON", "openpose"),
    ("JSON", "category_id", "COCO keypoint results", None),
    ("CSV", r"(?i)^(?!.*(track|person)).* image\W?_?name", "GaitGraph CSV", None),
)


@dataclass
class _Source:
    """The poses from one group of columns. Their labels are codes for the values in `codes`."""

    blocks: list[Poses] = field(default_factory=list)
    codes: dict[str, dict[Any, int]] = field(default_factory=lambda: defaultdict(dict))
    count: int = 0
    errors: list[InputError] = field(default_factory=list)

    def encode(self, role: str, cells: Cells) -> np.ndarray:
        codes = self.codes[role]  # which stay empty for places in a list, since those are their own codes
        return cells if role[0] == "#" and "keyed" not in role else encode(cells, codes)

    def label(self, role: str) -> Label:
        none = (codes := self.codes[role]) and codes.setdefault(None, len(codes))
        joined = np.concatenate([b.labels.get(role, np.full(len(b.values), none or 0)) for b in self.blocks])
        return Label(list(codes) or range(joined.max() + 1), joined)


class _Rank(NamedTuple):
    """What speaks for a source, the weightiest first."""

    is_body: bool  # in the picture
    is_repeated: bool  # unlike a header's description of the skeleton
    naming: int  # how clearly it is named as poses
    is_readable: bool
    rows: int
    in_pixels: bool


class Collector:
    def __init__(self) -> None:
        self.facts: dict[str, Any] = {}  # of the whole file, by role
        self._sources: dict[str, _Source] = defaultdict(_Source)
        self._names: dict[str, tuple[int, ...]] = {}  # with the shape of their cells
        self._flat: dict[Any, Any] = {}

    def add(self, nested: Any) -> None:
        """Rows, or JSON's objects and lists, or arrays by name."""
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in unnest(nested if isinstance(nested, Rows) else Rows({"": [nested]})):
                self._add(rows, len(next(iter(rows.values()), ())))
        if self._sources and all(len(source.errors) > _PATIENCE for source in self._sources.values()):
            self._best()

    def _add(self, rows: Rows, count: int) -> None:
        named = find_labels(rows) if count else {}
        new = (name for name in rows if name not in self._names and name[:1] != "#" and len(self._names) < _MAX_NAMES)
        self._names |= {name: probe(rows[name])[0][1:] for name in new}
        self.facts |= {"tick": seconds_per_tick(named["time"])} if "time" in named else {}
        self.facts = {role: rows[name][0] for role, name in named.items() if count == 1} | self.facts
        for name, read in find_poses(rows, named, self._flat) if count else ():
            if len(self._sources) < _PATIENCE or name in self._sources:
                source = self._sources[name]
                source.count += count
                try:
                    poses = read()
                except InputError as error:
                    source.errors.append(InputError(str(error)))  # without the traceback, which holds the rows
                    continue
                labels = {role: source.encode(role, cells) for role, cells in poses.labels.items()}
                source.blocks.append(poses._replace(labels=labels))
                if source.count > MAX_POSES * (len(source.codes["joint"]) if "joint" in labels else 1):
                    raise InputError(f"too large: more than {MAX_POSES:,} poses. Split the recording")

    def _rank(self, name: str) -> _Rank:
        source = self._sources[name]
        joints = {joint for block in source.blocks[:9] for joint in block.joints}
        is_body = not 1 < len(joints) < len(NEEDED) and not IN_SPACE.search(name)
        naming = bool(joints & set(NEEDED) or not name or POSE.search(name)) + (name == "keypoints")
        return _Rank(is_body, source.count > 1, naming, not source.errors, source.count, bool(PIXELS.search(name)))

    def _best(self) -> _Source:
        if not self._sources and len(self._joint_names()) >= 4:
            raise self._wrong_joints([])
        if not self._sources:
            found = some((f"{name} {list(shape) or ''}".strip() for name, shape in self._names.items()), 12)
            raise InputError(f"holds no poses: found {found or 'none'}")
        best, *others = sorted(self._sources, key=self._rank, reverse=True)
        if self._sources[best].errors:
            raise self._sources[best].errors[0]
        if others and not self._rank(best).naming and self._rank(others[0])[:4] == self._rank(best)[:4]:
            raise InputError(f'several lists may be the poses ({some([best, *others])}): name one "keypoints"')
        return self._sources[best]

    def _joint_names(self) -> list[str]:
        names = (name for name in self._names if value_of(name).axis == X and not OTHER.search(words(name)))
        return list(filter(None, (re.sub(r"(?i)^x[\W_]*|[\W_]*x$", "", name) for name in names)))

    def _wrong_joints(self, names: list[str]) -> InputError:
        names = max(self._joint_names(), names, key=len)
        is_named = not all(map(str.isdigit, names))
        return wrong_joints(f"{len(names)} joints ({some(names, 20)})" if is_named else f"{len(names)} unnamed joints")

    def contents(self, format: str, fps: float | None, estimator: str | None = None) -> Contents:
        """`fps` is the caller's."""
        source = self._best()
        labels = {role: source.label(role) for role in source.codes}
        blocks, labels = _by_pose(source.blocks, labels) if "joint" in labels else (source.blocks, labels)
        names, keypoints = self._keypoints(blocks)
        joints = max(len(set(names) - {""}), len({value_of(name)[1:3] for name in self._joint_names()}))
        signs = " ".join([str(labels["version"].values[0] if "version" in labels else ""), *self._names])
        for plain, sign, name, maker in _SIGNS:
            if format.startswith(plain) and re.search(sign, signs):
                format, estimator = format.replace(plain, name), maker
        rate, width, height = (one_number(labels[n].values if n in labels else [self.facts.get(n)]) for n in _STORED)
        size = (width, height) if width and height and min(width, height) >= MIN_IMAGE_SIDE else None
        estimator = "mediapipe" if joints == 33 else estimator
        recordings = Recordings(keypoints, labels, self.facts.get("tick"), format)
        videos = [replace(video, estimator=estimator) for video in recordings.videos(rate, fps)]
        others = [name for name, other in self._sources.items() if other is not source and not other.errors]
        notes = (f"passed over the other points in {some(others)}",) * bool(others)
        order: JointOrder = "fixed" if estimator else "counted" if all(map(str.isdigit, names)) else "named"
        return Contents(format, videos, joints, notes, size, order)

    def _keypoints(self, blocks: list[Poses]) -> tuple[list[str], np.ndarray]:
        """The file's names for its joints, and its poses as [N,17,3]. Each block is freed as it is copied."""
        keys = names = list(dict.fromkeys(joint for joints in {b.joints: 0 for b in blocks} for joint in joints))
        if all(map(str.isdigit, keys)) and "joints" in self.facts:
            names = list(map(str, self.facts["joints"]))
            if len(names) != len(keys):
                raise InputError(f"the file names {len(names)} joints, but its poses have {len(keys)}")
        # Of left_eye and left_eye_inner, the shorter name is the joint.
        pairs = sorted(zip(names, keys, strict=True), key=lambda pair: -len(pair[0]))
        known = {value_of(name).joint: key for name, key in pairs if _is_joint(name)}
        fullest = max(blocks, key=lambda block: (len(block.joints), np.isfinite(sample(block.values)).sum()))
        wanted = coco_joints(known, fullest.joints, fullest.values)
        if wanted is None:
            raise self._wrong_joints(names)
        thirds = np.concatenate([sample(block.values)[..., 2:].ravel() for block in blocks[:: len(blocks) // 64 + 1]])
        thirds = thirds[np.isfinite(thirds)]
        is_confidence = {None: not is_depth(thirds), Z: ((thirds >= 0) & (thirds <= _MAX_CONFIDENCE)).all()}
        has_third = any((block.values[..., 2:] > 0).any() for block in blocks)
        keypoints = np.empty((end := sum(len(block.values) for block in blocks), 17, 3), np.float32)
        while blocks:
            joints, values, third, _ = blocks.pop()
            values = values if has_third and is_confidence.get(third, True) else values[..., :2]
            places = [joints.index(key) if key in joints else -1 for key in wanted]
            keypoints[end - len(values) : end], end = pick_joints(values, places), end - len(values)
        return names, keypoints


def _is_joint(name: str) -> bool:
    """landmark_3 is a joint of a usual skeleton. paw_3 and left_hand_3 are not."""
    _, group, joint, _ = value_of(name)
    return not OTHER.search(group) and (not joint.isdigit() or not group or bool(POSE.search(group)))


def _by_pose(blocks: list[Poses], labels: dict[str, Label]) -> tuple[list[Poses], dict[str, Label]]:
    """A row for each joint → a row for each pose."""
    joint, lists = labels.pop("joint"), sorted(role for role in labels if role[0] == "#")
    labels = {role: label for role, label in labels.items() if role not in ("index", *lists[-1:])}
    width = min(block.values.shape[2] for block in blocks)
    seen = np.flatnonzero(np.isfinite((points := np.concatenate([b.values[:, 0, :width] for b in blocks]))[:, 0]))
    shared = [label for role, label in labels.items() if role != "time" or "frame" not in labels]
    pose = combine([label.codes[seen] for label in shared], len(seen))
    spellings: dict[str, int] = {}
    places = encode([words(name.removesuffix(".0")) for name in joint.text()], spellings)[joint.codes[seen]]
    if len(names := tuple(spellings)) > _MAX_JOINTS or not len(seen):
        raise wrong_joints(f"{len(names):,} joints")
    turns, in_turn = np.divmod(np.arange(len(seen)), places.max() + 1)
    if "frame" not in labels and len(lists) < 2 and (places == in_turn).all():  # each round of the joints is a pose
        pose, labels["#0 frames"] = turns, Label(range(len(seen)), np.zeros(len(points), int))
        labels["#0 frames"].codes[seen] = turns
    first = seen[np.unique(pose, return_index=True)[1]]
    if len(np.unique(pose * len(names) + places)) < len(seen):
        raise InputError("a joint appears twice in one frame: such a table needs a frame and a person_id column")
    values = np.full((len(first), len(names), width), np.nan, np.float32)
    values[pose, places] = points[seen]
    return [Poses(names, values, blocks[0].third, {})], {role: Label(v, c[first]) for role, (v, c) in labels.items()}
