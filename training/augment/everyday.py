"""Walks as they come: at another pace, with busy hands, on a curve, or with a stop. Bones are [N, T, 14, 3]."""

from dataclasses import replace

import torch
from torch import Tensor

from training.augment.recipe import Recipe
from training.rng import Rng
from training.simulation import body
from training.simulation.angles import hanging
from training.simulation.camera import Cameras

BOTH_HANDS = 0.3  # of the days with busy hands
# Degrees forward and outward of the upper arm and of the forearm, and the share of the swing that is left.
_HOLDS = (
    (-2, 12, 6, 10, 0.35),  # a bag
    (-3, 14, 12, 12, 0.6),  # a light one
    (-14, 15, 28, -12, 0.12),  # a pocket
    (5, 10, 95, -28, 0.08),  # a phone or a box
    (8, 10, 145, -15, 0.08),  # a strap, or a phone at the ear
    (8, 35, 35, 40, 0.15),  # a hand or a rail
)


def paces(count: int, recipe: Recipe, rng: Rng) -> Tensor:
    """[N]: the logarithm of speed, over the person's usual."""
    return recipe.pace * rng.normal(count).clamp(-2.5, 2.5) * (1 + 1.5 * rng.chance(recipe.hurry, count))


def busy_hands(bones: Tensor, share: float, takes: int, rng: Rng) -> Tensor:
    """On a share of the days, of `takes` walks each, one arm or both hold something and all but stop swinging."""
    days = len(bones) // takes
    busy = (rng.integers(2, days, 1) == torch.arange(2, device=rng.device)) | rng.chance(BOTH_HANDS, days, 1)
    busy = (busy & rng.chance(share, days, 1)).repeat_interleave(takes, 0)
    hold = bones.new_tensor(_HOLDS)[rng.integers(len(_HOLDS), days)].repeat_interleave(takes, 0)
    rows = busy.any(1).nonzero()[:, 0]
    angles = (hold[:, :4, None] + 7 * rng.normal(len(hold), 4, 2))[rows].deg2rad()
    held = torch.stack(hanging(angles[:, ::2], angles[:, 1::2] * bones.new_tensor([-1, 1])), -1).view(-1, 1, 4, 3)
    arms = bones[rows, :, body.ARMS]
    moved = held * body.lengths(arms) + hold[rows, 4, None, None, None] * (arms - arms.mean(1, keepdim=True))
    moved *= body.lengths(arms) / body.lengths(moved)
    bones = bones.clone()
    bones[rows, :, body.ARMS] = torch.where(busy[rows].repeat(1, 2)[:, None, :, None], moved, arms)
    return bones


def stop(bones: Tensor, share: float, fps: float, rng: Rng) -> tuple[Tensor, Tensor]:
    """Some walkers slow to a stand and set off again. Also gives how much of their speed they have, [N, T]."""
    count, frames = bones.shape[:2]
    stops = rng.chance(share, count, 1)
    seconds = (torch.arange(frames, device=rng.device) - frames * rng.uniform(-0.1, 1.1, count, 1)).abs() / fps
    moving = torch.where(stops, ((seconds - rng.uniform(0, 0.4, count, 1)) / 0.6).clamp(0, 1), 1)
    rows = stops.nonzero()[:, 0]
    walking = bones[rows]
    standing = walking.mean(1, keepdim=True)
    standing[:, :, body.LEGS, 0] *= 0.2
    slowed = torch.lerp(standing, walking, moving[rows, :, None, None])
    return bones.index_put((rows,), slowed * body.lengths(walking) / body.lengths(slowed)), moving


def underway(cameras: Cameras, joints: Tensor, fps: float, recipe: Recipe, rng: Rng) -> Cameras:
    """The cameras, with each walker at the speed that their steps give, and some on a curve."""
    count = len(joints)
    on_floor = ~rng.chance(recipe.treadmill, count)
    turn = torch.where(rng.chance(recipe.turning, count), 40, 3) * rng.normal(count).clamp(-2.2, 2.2)
    return replace(cameras, speed=body.ground_speed(joints, fps) * on_floor, turn=turn * on_floor)
