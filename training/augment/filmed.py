"""Batches of new people, each filmed on several days by random cameras."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare.gaps import guess_joints
from training.augment import detector, everyday
from training.augment.estimator import Estimators, joint_offsets
from training.augment.recipe import Recipe
from training.augment.recorded import MotionBank, retarget
from training.augment.style import Style
from training.rng import Rng
from training.simulation import body
from training.simulation.camera import Cameras
from training.simulation.motion import Motion
from training.simulation.walkers import Walkers

SITE_SIZE = 16  # people in a row who share an estimator


class Filmed(NamedTuple):
    poses: Tensor  # [people × takes, window, 17, 3]
    labels: Tensor  # from 0, and meaningful only within the batch
    joints: Tensor  # the 3D walks that were filmed, with each joint where its estimator puts it
    cameras: Cameras

    def solid(self) -> Tensor:
        """The true joints [N, 3, 17, window], centred on the hips and of unit size."""
        joints = self.joints.permute(0, 3, 2, 1)
        size = body.lengths(body.to_bones(self.joints[:, 0]))[:, [body.SPINE, body.THIGHS.start, body.SHINS.start]]
        return (joints - (joints[:, :, 11:12] + joints[:, :, 12:13]) / 2) / size.sum(1)[..., None, None]


class FilmedPeople:
    """Simulated people, and variations on the people of the recorded sets, if any."""

    def __init__(self, sets: Sequence[Motion], preparation: Preparation, recipe: Recipe, device: torch.device) -> None:
        self.preparation, self.recipe = preparation, recipe
        self.recorded = MotionBank([retarget(motion) for motion in sets], device) if sets else None

    def batch(self, people: int, takes: int, rng: Rng) -> Filmed:
        recipe, fps, count = self.recipe, self.preparation.fps, people * takes
        labels = torch.arange(people, device=rng.device).repeat_interleave(takes)
        bones = everyday.busy_hands(self._bones(people, takes, rng), recipe.busy, 1, rng)
        bones, moving = everyday.stop(bones, recipe.stops, fps, rng)
        joints = body.to_joints(bones)
        cameras = everyday.underway(Cameras.anywhere(count, rng), joints, fps, recipe, rng)
        joints += recipe.figure * joint_offsets(people, rng)[labels, None]
        dressed = joints + recipe.clothes * joint_offsets(count, rng)[:, None]
        estimators = Estimators.draw(-(-people // SITE_SIZE), recipe, rng)[labels // SITE_SIZE]
        poses = _completed(estimators.keypoints(dressed, cameras, moving, fps, recipe, rng))
        return Filmed(detector.cut_short(poses, recipe.short, rng), labels, joints + estimators.offsets[:, :1], cameras)

    def _bones(self, people: int, takes: int, rng: Rng) -> Tensor:
        recipe, seconds = self.recipe, torch.arange(self.preparation.window, device=rng.device) / self.preparation.fps
        recorded = min(round(people * recipe.recorded), people - 1) if self.recorded else 0
        count = (people - recorded) * takes
        walkers = Walkers.draw(people - recorded, rng, recipe.ages, recipe.variety)
        walkers = walkers.varied(takes, recipe.drift, rng, recipe.whims, recipe.variety)
        bones = walkers.paced(everyday.paces(count, recipe, rng)).play(seconds + rng.uniform(0, 2, count, 1), rng)
        if not (self.recorded and recorded):
            return bones
        count = recorded * takes
        style = Style.draw(recorded, rng, build=1, manner=1, repeat=takes)
        style += Style.draw(count, rng, build=0, manner=recipe.drift)
        style += Style.paced(everyday.paces(count, recipe, rng) / 2)  # cadence and step each give half of a speed
        played = self.recorded.play(self.recorded.pick(recorded, takes, rng), style.rate.exp()[:, None] * seconds, rng)
        return torch.cat([bones, style.apply(played)])


def _completed(poses: Tensor) -> Tensor:
    """Missing joints are guessed by the runtime's own code, in place."""
    rows = (poses[..., 2] == 0).flatten(1).any(1)
    frames = poses[rows].flatten(0, 1).float().contiguous().cpu().numpy()
    if len(frames):
        guess_joints(frames, frames[..., 2].T > 0)
        poses[rows] = torch.from_numpy(frames).to(poses).unflatten(0, (-1, poses.shape[1]))
    return poses
