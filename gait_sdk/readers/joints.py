"""Finding the COCO joints among a file's own, by name or by count."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.skeletons import COCO_JOINTS, SKELETONS, is_depth, to_coco
from gait_sdk.readers.text import some

NEEDED = COCO_JOINTS[5:]  # the limbs; a walk can do without the face
# Skeletons that only add points to a known one: Halpe's two, and rtmlib's whole body in OpenPose order.
_EXTENDS = {26: 17, 136: 17, 134: 18}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\x00-\x7f]+")
_FILLER = frozenset(
    {"pose", "poselandmark", "landmark", "landmarks", "lm", "keypoint", "keypoints", "kp", "kpt", "joint", "point"}
)


def words(name: str) -> list[str]:
    """LShoulder_X → l, shoulder, x."""
    return [word.lower() for word in _WORD.findall(unicodedata.normalize("NFKC", name))]


def joint_key(name: str) -> str:
    return "".join(word for word in words(name) if word not in _FILLER)


def _spellings(joint: str) -> set[str]:
    side, _, part = joint.rpartition("_")
    return {side + part, side[:1] + part, part + side, part + side[:1]}


_COCO_INDEX = {spelling: index for index, joint in enumerate(COCO_JOINTS) for spelling in _spellings(joint)}


def wrong_joints(found: str) -> GaitError:
    return GaitError(
        f"not a human body skeleton: found {found}. Needed: {', '.join(NEEDED)}, by name or as a skeleton of "
        "17 (COCO), 18 or 25 (OpenPose), 26 or 136 (Halpe), 33 (MediaPipe) or 133 (COCO-WholeBody) joints"
    )


def is_known_count(count: int) -> bool:
    return count in SKELETONS or count in _EXTENDS


def positions_by_count(count: int) -> list[int]:
    """Where each COCO joint is in the usual skeleton of that many joints."""
    if not is_known_count(count):
        raise wrong_joints(f"{count} unnamed joints")
    return list(SKELETONS[_EXTENDS.get(count, count)])


def positions_by_name(names: Sequence[str]) -> list[int]:
    """Where each COCO joint is among `names`, or -1. Names that are all numbers stand for a usual skeleton."""
    keys = [joint_key(name) for name in names]
    positions = [-1] * len(COCO_JOINTS)
    for position, key in enumerate(keys):
        if key in _COCO_INDEX:
            if positions[_COCO_INDEX[key]] >= 0:
                raise GaitError(f"the joint {COCO_JOINTS[_COCO_INDEX[key]]} appears twice")
            positions[_COCO_INDEX[key]] = position
    if min(positions[-len(NEEDED) :]) >= 0:
        return positions
    numbered = {int(key): position for position, key in enumerate(keys) if re.fullmatch("[0-9]{1,4}", key)}
    first = min(numbered, default=0)
    if is_known_count(len(numbered)) and first <= 1 and max(numbered) - first + 1 == len(numbered):
        return [numbered[first + position] for position in positions_by_count(len(numbered))]
    raise wrong_joints(f"{len(names)} joints ({some(names)})")


def pick_joints(poses: np.ndarray, positions: Sequence[int] | None = None) -> np.ndarray:
    """[..., J, 2, 3 or 4] → float32 [..., 17, 3]. Four values are MediaPipe's x, y, z and visibility."""
    positions = positions or positions_by_count(poses.shape[-2])
    picked = poses if positions == list(range(poses.shape[-2])) else poses[..., positions, :]
    if picked.shape[-1] == 4:
        picked = picked[..., [0, 1, 3]]
    elif picked.shape[-1] == 3 and is_depth(picked[..., 2]):
        picked = picked[..., :2]
    coco = to_coco(picked)
    coco[..., np.array(positions) < 0, :] = 0
    return coco
