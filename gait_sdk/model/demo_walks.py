"""The simulated walks that ship beside the bundled model."""

from dataclasses import dataclass

import numpy as np

from gait_sdk.model.info import BUNDLED
from gait_sdk.poses.sequence import PoseSequence


@dataclass(frozen=True)
class DemoWalk:
    poses: PoseSequence
    person: int
    view: int  # degrees
    in_gallery: bool  # true for the first of a person's two walks at each view


def load_demo_walks() -> list[DemoWalk]:
    with np.load(BUNDLED.with_name("demo_walks.npz")) as data:
        walks, fps = np.split(data["keypoints"], data["length"].cumsum()[:-1]), float(data["fps"])
        labels = zip(*(data[key].tolist() for key in ("subject", "view", "in_gallery")), strict=True)
    return [DemoWalk(PoseSequence(poses, fps), *label) for poses, label in zip(walks, labels, strict=True)]
