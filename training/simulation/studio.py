"""Whole sets of simulated walks, for samples, tests and `gait-train simulate`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from training.rng import Rng
from training.simulation.body import to_joints
from training.simulation.camera import Cameras
from training.simulation.walkers import Walkers

JITTER = 0.006  # m
DRIFT = 0.15  # a person's walks on one day differ less than training assumes


@dataclass(frozen=True)
class SimulatedWalks:
    """Ordered by person, then view, then take."""

    keypoints: np.ndarray  # [N, T, 17, 3]
    subject: np.ndarray
    view: np.ndarray
    take: np.ndarray
    fps: float


def simulate_motion(takes: int, seconds: float, fps: float, rng: Rng) -> Tensor:
    """One new person's walks on the spot, in metres: [takes, T, 17, 3]."""
    times = rng.uniform(0, 2, takes, 1) + torch.arange(round(seconds * fps)) / fps
    return to_joints(Walkers.draw(1, rng).varied(takes, DRIFT, rng).play(times))


def simulate_walks(
    people: int,
    views: Sequence[float] = (0, 45, 90, 135, 180),
    walks_per_view: int = 2,
    seconds: float = 4.0,
    fps: float = 30.0,
    seed: int = 0,
) -> SimulatedWalks:
    """Film new people from each view. A person's walks do not depend on how many others are asked for."""
    view = np.repeat(views, walks_per_view)
    keypoints = np.ones((people, len(view), round(seconds * fps), 17, 3), np.float32)
    for person in range(people):
        rng = Rng(seed, person)
        joints = simulate_motion(len(view), seconds, fps, rng)
        cameras = Cameras.studio(torch.tensor(view), rng)
        keypoints[person, ..., :2] = cameras.film(joints + JITTER * rng.normal(*joints.shape), fps).numpy()
    subject = np.repeat(np.arange(people), len(view))
    take = np.tile(np.arange(walks_per_view), people * len(views))
    return SimulatedWalks(keypoints.reshape(-1, *keypoints.shape[2:]), subject, np.tile(view, people), take, fps)
