"""The simulated walks that ship beside the bundled model."""

from dataclasses import dataclass

import numpy as np

from gait_sdk.model.info import BUNDLED
from gait_sdk.poses.sequence import PoseSequence

NAMES = ("Ana", "Ben", "Chen", "Dara", "Eli", "Femi", "Gus", "Hana")


@dataclass(frozen=True)
class DemoWalk:
    name: str
    view: int  # degrees
    sequence: PoseSequence


def load_demo_walks() -> list[DemoWalk]:
    with np.load(BUNDLED.with_name("demo_walks.npz")) as data:
        walks, fps = np.split(data["keypoints"], data["length"].cumsum()[:-1]), float(data["fps"])
        labelled = zip(data["subject"], data["view"], walks, strict=True)
        return [DemoWalk(NAMES[person], int(view), PoseSequence(poses, fps)) for person, view, poses in labelled]
