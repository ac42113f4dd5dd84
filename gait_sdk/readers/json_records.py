"""One person's record in an estimator's JSON: where each estimator keeps the pose, its frame and its id."""

from typing import Any

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.collector import BLOCK, Collector
from gait_sdk.readers.contents import Contents
from gait_sdk.readers.joints import is_known_count, pick_joints, positions_by_name, wrong_joints
from gait_sdk.readers.text import quote, some

FRAME_KEYS = ("image_id", "frame_id", "frame", "frame_index", "frame_idx")
PEOPLE_KEYS = ("people", "instances", "bodies")
POSE_KEYS = ("keypoints", "pose_keypoints_2d", "pose_keypoints", "joints")
_ID_KEYS = ("track_id", "idx", "person_id")
_VIDEO_KEYS = ("video_id", "vid_id", "video")


def first_key(record: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if key in record:
            return key
    return None


def label_in(record: dict[str, Any], keys: tuple[str, ...]) -> str:
    """The value under the first of `keys`, as text, or "". Ids come as 3, [3] and [[3.0]]."""
    key = first_key(record, keys)
    value = record[key] if key else None
    while isinstance(value, list) and value:
        value = value[0]
    return str(value) if isinstance(value, str | int | float) else ""


def to_numbers(rows: Any) -> np.ndarray:
    """Nested lists as float32, with null as NaN."""
    try:
        with np.errstate(over="ignore"):
            return np.array(rows, np.float32)
    except (ValueError, TypeError, OverflowError) as error:
        if "sequence" in str(error):
            raise GaitError("the poses do not all have the same number of joints and values") from error
        raise GaitError(f"a pose holds something other than numbers ({str(error)[:100]})") from error


def to_poses(rows: list[Any]) -> np.ndarray:
    """Poses given as flat triples or as a list per joint → [N,J,C]."""
    poses = to_numbers(rows)
    if poses.ndim == 2:
        count = poses.shape[1]
        if count % 3 == 0 and is_known_count(count // 3):
            return poses.reshape(len(poses), -1, 3)
        if count % 2 == 0 and is_known_count(count // 2):
            return poses.reshape(len(poses), -1, 2)
        raise wrong_joints(f"{count} numbers a pose" if count % 3 else f"{count // 3} unnamed joints")
    if poses.ndim != 3 or not 2 <= poses.shape[2] <= 4:
        raise GaitError(f"a pose has the shape {list(poses.shape[1:])}, and [joints, 2 or 3] is needed")
    return poses


class Records:
    """The person records of one file, or of one folder of frames."""

    def __init__(self) -> None:
        self.joint_names: list[str] | None = None
        self.format = "JSON"
        self._collector = Collector()
        self._poses: list[Any] = []
        self._scores: list[Any] = []

    def add_frame(self, frame: str, people: Any) -> None:
        if not isinstance(people, list):
            raise GaitError(f"frame {quote(frame)} holds {quote(people)} where a list of people is needed")
        for person in people:
            self.add_person(frame, person)

    def add_person(self, frame: str, record: Any) -> None:
        if not isinstance(record, dict):
            record = {"keypoints": record}
        key = first_key(record, POSE_KEYS)
        if key is None:
            raise GaitError(f'a record has no "keypoints", only: {some(record) or "nothing"}')
        pose, scores = record[key], record.get("keypoint_scores")
        if isinstance(pose, dict) and all(isinstance(pose.get(axis), list) for axis in "xy"):  # Ultralytics' to_json
            pose, scores = to_numbers([pose["x"], pose["y"]]).T.tolist(), pose.get("visible")
        if not pose:
            return
        if not isinstance(pose, list):
            raise GaitError(f"frame {quote(frame)} holds {quote(pose)} where a list of keypoints is needed")
        if not len(self._collector):
            self.format = _estimator(record)
        self._collector.label(frame, label_in(record, _ID_KEYS), label_in(record, _VIDEO_KEYS))
        self._poses.append(pose)
        if scores is not None:
            self._scores.append(scores)
        if len(self._poses) == BLOCK or not self._collector.blocks:  # the first alone, to refuse a wrong file at once
            self._pack()

    def contents(self, format: str | None = None) -> Contents:
        self._pack()
        blocks = self._collector.blocks
        joints = blocks[0].shape[1] if blocks else 0
        # The names can follow the poses in the file, so joints are picked last.
        positions = positions_by_name(self.joint_names) if self.joint_names else None
        if blocks and self.joint_names and len(self.joint_names) != joints:
            raise GaitError(f"the file names {len(self.joint_names)} joints, but its poses have {joints}")
        for index, block in enumerate(blocks):
            blocks[index] = pick_joints(block, positions)
        return Contents(format or self.format, self._collector.videos(), joints)

    def _pack(self) -> None:
        if not self._poses:
            return
        poses, blocks = to_poses(self._poses), self._collector.blocks
        if self._scores:
            scores = to_numbers(self._scores)
            if scores.shape != poses.shape[:2]:
                raise GaitError('"keypoint_scores" does not give one score for each keypoint')
            poses = np.concatenate([poses[..., :2], scores[..., None]], axis=-1)
        if blocks and blocks[0].shape[1] != poses.shape[1]:
            raise GaitError(f"some poses have {blocks[0].shape[1]} joints and others {poses.shape[1]}")
        blocks.append(poses)
        self._poses, self._scores = [], []


def _estimator(record: dict[str, Any]) -> str:
    if "keypoint_scores" in record:
        return "MMPose JSON"
    if "idx" in record or "joints" in record:
        return "AlphaPose JSON"
    if "category_id" in record:
        return "COCO keypoint results"
    return "JSON" if "keypoints" in record else "OpenPose JSON"
