"""Batches of new people, each filmed several times by random cameras."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from gait_sdk.model.preparation import Preparation
from training.augment import detector
from training.augment.recipe import Recipe
from training.augment.recorded import MotionBank, retarget
from training.augment.style import Style, carry
from training.rng import Rng
from training.simulation.body import ground_speed, to_joints
from training.simulation.camera import Cameras
from training.simulation.motion import Motion
from training.simulation.walkers import Walkers

SENSOR_JITTER = 0.008  # m, on recorded walkers who keep their own proportions


class Filmed(NamedTuple):
    poses: Tensor  # [people × takes, window, 17, 3]
    labels: Tensor  # from 0, and meaningful only within the batch
    joints: Tensor  # the 3D walks that were filmed
    cameras: Cameras
    wild: Tensor  # [people × takes]: whether a clip has a pose estimator's errors

    def true_views(self, angles: Tensor, fps: float) -> Tensor:
        """The same moments through a level camera at `angles` [N], without detector errors: [N, window, 17, 3]."""
        pixels = replace(Cameras.level(angles), speed=torch.zeros_like(angles)).film(self.joints, fps)
        return torch.cat([pixels, self.poses[..., 2:]], -1)


class FilmedPeople:
    """Simulated people, and variations on the people of the recorded sets, if any."""

    def __init__(self, sets: Sequence[Motion], preparation: Preparation, recipe: Recipe, device: torch.device) -> None:
        self.preparation, self.recipe = preparation, recipe
        self.recorded = MotionBank(sets, device) if sets else None
        self.retargeted = MotionBank([retarget(motion) for motion in sets], device) if sets else None

    def batch(self, people: int, takes: int, rng: Rng) -> Filmed:
        recipe = self.recipe
        simulated = round(people * recipe.simulated) if self.recorded else people
        retargeted = min(round(people * recipe.retargeted), people - simulated)
        own = people - simulated - retargeted
        groups = ((None, simulated, True), (self.retargeted, retargeted, True), (self.recorded, own, False))
        parts = [self._film(bank, count, takes, wild, rng) for bank, count, wild in groups if count]
        pixels, joints, cameras = zip(*parts, strict=True)
        every = Cameras(*map(torch.cat, zip(*(vars(camera).values() for camera in cameras), strict=True)))
        labels = torch.arange(people, device=rng.device).repeat_interleave(takes)
        poses = detector.cut_short(torch.cat(pixels), recipe.short, rng)
        return Filmed(poses, labels, torch.cat(joints), every, labels < simulated + retargeted)

    def _film(
        self, bank: MotionBank | None, people: int, takes: int, wild: bool, rng: Rng
    ) -> tuple[Tensor, Tensor, Cameras]:
        """`wild` adds what a recording does not hold already: changes of pace and load, and an estimator's errors."""
        recipe, count, fps = self.recipe, people * takes, self.preparation.fps
        style = Style.draw(count, rng, build=0, manner=recipe.drift if bank and wild else 0.1)
        if bank:
            style += Style.draw(people, rng, build=1, manner=1, repeat=takes)
        if wild:
            style += Style.paced(recipe.pace * rng.normal(count) * (1 + 2 * rng.chance(recipe.hurry, count)))
        seconds = style.rate.exp()[:, None] * torch.arange(self.preparation.window, device=rng.device) / fps
        if bank:
            bones = bank.play(bank.pick(people, takes, rng, twins=wild), seconds, rng)
        else:
            bones = Walkers.draw(people, takes, rng, recipe.drift).play(seconds + rng.uniform(0, 2, count, 1))
        bones = style.apply(bones)
        if not wild:
            joints, cameras = to_joints(bones), Cameras.studio(rng.uniform(0, 360, count), rng)
            return cameras.film(joints + SENSOR_JITTER * rng.normal(*joints.shape), fps), joints, cameras

        joints, cameras = to_joints(carry(bones, recipe.carry, rng)), Cameras.anywhere(count, rng)
        cameras = replace(cameras, speed=ground_speed(joints, fps) * ~rng.chance(recipe.treadmill, count))
        pixels = cameras.film(joints + detector.joint_bias(cameras.view, recipe, rng, people), fps)
        pixels = detector.hide_far_arm(pixels, cameras.view, recipe.hidden_arm, rng)
        scale = cameras.focal / cameras.distance
        pixels = detector.guess_far_arm(pixels, cameras.view, recipe.far_arm * scale, rng)
        amount = recipe.jitter * (0.4 * rng.normal(count)).exp() * scale
        return detector.swap_sides(detector.misplace(pixels, amount, rng), recipe.swaps, rng), joints, cameras
