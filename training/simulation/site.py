"""A simulated site: people who come back on several days, past fixed cameras and one pose estimator."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from gait_sdk.errors import GaitError
from gait_sdk.matching.quality import assess
from gait_sdk.poses.sequence import PoseSequence
from training.augment import everyday
from training.augment.estimator import Estimators, joint_offsets
from training.augment.recipe import Recipe
from training.rng import Rng
from training.simulation.body import to_joints
from training.simulation.camera import HIP_HEIGHT, PICTURE_CENTRE, Cameras
from training.simulation.walkers import Walkers

SECONDS = (2.0, 6.0)
DAY_SHARE = 0.7  # of the variance between a person's walks: it lasts the whole day
SHOES = 0.012  # the spread between days of the logarithm of a walker's apparent size
ATTEMPTS = 30  # at a walk that stays in the picture and passes the quality gate
WALKS_AT_ONCE = 256
SITE_RECIPE = Recipe(treadmill=0, turning=0.15, faceless=0, stops=0.02)


@dataclass(frozen=True)
class SimulatedSite:
    """Ordered by person, then day, then camera. Keypoints are pixels in a picture of 1280×720."""

    walks: list[PoseSequence]
    person: np.ndarray
    camera: np.ndarray
    day: np.ndarray


def simulate_site(
    people: int, cameras: int, days: int, walks: int, seed: int, fps: float = 30.0, recipe: Recipe = SITE_RECIPE
) -> SimulatedSite:
    """Everyone passes every camera `walks` times a day. Each day brings other clothes, shoes, pace and loads.

    The rare walk that never passes the quality gate is left out.
    """
    rng = Rng(seed)
    person, day, camera, _ = torch.from_numpy(np.indices((people, days, cameras, walks)).reshape(4, -1))
    mounts, estimator = _Mounts.draw(cameras, rng), Estimators.draw(1, recipe, rng)
    daily, visit, lasting, passing = cameras * walks, person * days + day, DAY_SHARE**0.5, (1 - DAY_SHARE) ** 0.5
    walkers = Walkers.draw(people, rng, recipe.ages).varied(days, lasting * recipe.drift, rng, passing * recipe.whims)
    walkers = walkers.paced(lasting * everyday.paces(people * days, recipe, rng))
    walkers = replace(walkers, lengths=walkers.lengths * (SHOES * rng.normal(people * days, 1)).exp())
    walkers = walkers.varied(daily, passing * recipe.drift, rng, lasting * recipe.whims)
    walkers = walkers.paced(passing * everyday.paces(len(person), recipe, rng))
    looks = recipe.figure * joint_offsets(people, rng)[person]
    looks += recipe.clothes * joint_offsets(people * days, rng)[visit]

    seconds = torch.arange(round(SECONDS[1] * fps)) / fps
    made: dict[int, PoseSequence] = {}
    for rows in torch.arange(len(person)).split(daily * max(1, WALKS_AT_ONCE // daily)):
        bones = walkers[rows].play(seconds + rng.uniform(0, 2, len(rows), 1), rng)
        bones = everyday.busy_hands(bones, recipe.busy, daily, rng)
        for _ in range(ATTEMPTS):
            slowed, moving = everyday.stop(bones, recipe.stops, fps, rng)
            joints = to_joints(slowed) + looks[rows, None]
            filming = everyday.underway(mounts.passed(camera[rows], rng), joints, fps, recipe, rng)
            keypoints = estimator[0 * rows].keypoints(joints, filming, moving, fps, recipe, rng)
            found = _usable(keypoints, fps, rng)
            made |= {int(rows[index]): walk for index, walk in found.items()}
            again = [index for index in range(len(rows)) if index not in found]
            if not again:
                break
            rows, bones = rows[again], bones[again]
    if not made:
        raise GaitError(f"no usable walk could be simulated at {fps:g} fps with this recipe")
    kept = sorted(made)
    return SimulatedSite([made[row] for row in kept], person.numpy()[kept], camera.numpy()[kept], day.numpy()[kept])


@dataclass(frozen=True)
class _Mounts:
    """Cameras aimed at the middle of a route, with the view from which they see it walked."""

    aimed: Cameras
    both_ways: Tensor

    @staticmethod
    def draw(count: int, rng: Rng) -> "_Mounts":
        cameras = Cameras.anywhere(count, rng)
        distance = rng.uniform(4.5, 9, count)
        focal = distance * rng.uniform(110, 190, count)
        aimed = replace(cameras, distance=distance, focal=focal, height=rng.uniform(1.2, 3.3, count))
        return _Mounts(replace(aimed, tilt=cameras.tilt.clamp(-8, 8) / 3), rng.chance(0.5, count))

    def passed(self, camera: Tensor, rng: Rng) -> Cameras:
        """The same cameras, as seen from walkers who each take their own line."""
        aimed, count = self.aimed[camera], len(camera)
        ahead, aside = aimed.distance * (1 + 0.12 * rng.normal(count).clamp(-2, 2)), 0.6 * rng.normal(count)
        distance, bearing, drop = ahead.hypot(aside), aside.atan2(ahead).rad2deg(), aimed.height - HIP_HEIGHT
        back = self.both_ways[camera] & rng.chance(0.5, count)
        view = aimed.view + 180 * back + 8 * rng.normal(count) - bearing
        tilt = aimed.tilt + (drop.atan2(aimed.distance) - drop.atan2(distance)).rad2deg()
        return replace(aimed, view=view, distance=distance, pan=bearing, tilt=tilt)


def _usable(keypoints: Tensor, fps: float, rng: Rng) -> dict[int, PoseSequence]:
    """The middle of each walk, for as long as it is in the picture, if that passes the quality gate."""
    count, frames = keypoints.shape[:2]
    centre, frame = torch.tensor(PICTURE_CENTRE), torch.arange(frames)
    outside = ((keypoints[..., :2] - centre).abs() > centre).flatten(2).any(2)
    outside |= (frame - frames // 2).abs() > rng.uniform(*SECONDS, count, 1) * fps / 2 + 1
    starts = (outside * (frame + 1))[:, : frames // 2].amax(1)
    stops = torch.where(outside, frame, frames)[:, frames // 2 :].amin(1)
    keypoints[keypoints[..., 2] == 0] = 0
    spans = enumerate(zip(starts.tolist(), stops.tolist(), strict=True))
    fewest = math.ceil(SECONDS[0] * fps)
    walks = {i: PoseSequence(keypoints[i, a:b].numpy().copy(), fps) for i, (a, b) in spans if b - a >= fewest}
    return {index: walk for index, walk in walks.items() if assess(walk).usable}
