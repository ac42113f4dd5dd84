"""Simulated pose estimators: each has its own idea of every joint, from every side, and its own kinds of error."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gait_sdk.poses.skeletons import FACE
from training.augment import detector
from training.augment.recipe import Recipe
from training.rng import Rng
from training.simulation.camera import Cameras

_VIEW_TERMS = 5


@dataclass(frozen=True)
class Estimators:
    """One for each walk."""

    offsets: Tensor  # [N, 1 + _VIEW_TERMS, 17, 3]: metres on the body, always and by view
    jitter: Tensor  # [N], in metres
    face: Tensor  # [N], from 0 to 1: the lowest give the least of a face

    @staticmethod
    def draw(count: int, recipe: Recipe, rng: Rng) -> "Estimators":
        sizes = torch.tensor([recipe.convention, *[recipe.view_bias] * _VIEW_TERMS], device=rng.device)
        offsets = joint_offsets(count * len(sizes), rng).unflatten(0, (count, -1)) * sizes[:, None, None]
        offsets[:, -2:, 1::2] *= -1  # these terms change sign with the side that faces the camera
        offsets[:, -2:, 0, :2] = 0
        jitter = recipe.jitter * (0.3 * rng.normal(count)).exp()
        return Estimators(offsets, jitter, rng.uniform(0, 1, count))

    def __getitem__(self, rows: Tensor) -> "Estimators":
        return Estimators(self.offsets[rows], self.jitter[rows], self.face[rows])

    def keypoints(
        self, joints: Tensor, cameras: Cameras, moving: Tensor, fps: float, recipe: Recipe, rng: Rng
    ) -> Tensor:
        """Walks on the spot [N, T, 17, 3] → pixels and confidences [N, T, 17, 3]. A missing joint's is 0."""
        count, frames = joints.shape[:2]
        path = cameras.path(frames, fps, moving)
        cos, sin = path.view.cos(), path.view.sin()
        terms = torch.stack([torch.ones_like(cos), cos, cos * cos - sin * sin, 2 * path.elevation, sin, sin * cos], -1)
        pixels = cameras.film(joints + (terms @ self.offsets.flatten(2)).view_as(joints), fps, moving)
        scale = cameras.focal / cameras.distance
        pixels = detector.hide_far_arm(pixels, sin, recipe.hidden_arm, rng)
        pixels = detector.guess_far_arm(pixels, sin, recipe.far_arm * scale, rng)
        pixels = detector.misplace(pixels, self.jitter * (0.3 * rng.normal(count)).exp() * scale, rng)
        pixels = detector.swap_sides(pixels, recipe.swaps, rng)

        confidence = rng.uniform(0.75, 1, count, 1, 17).repeat(1, frames, 1)
        confidence[..., 7:11] *= 1 - 0.6 * detector.far_arm(sin)
        confidence[..., FACE] *= self._face_given(cos, sin, recipe)
        return torch.cat([pixels, (confidence * ~_missing(count, frames, recipe.missing, rng))[..., None]], -1)

    def _face_given(self, cos: Tensor, sin: Tensor, recipe: Recipe) -> Tensor:
        """[N, T, 5]. Of the estimators that give part of a face, some give the nose, and most what the camera sees."""
        kind = (self.face - recipe.faceless)[:, None, None]
        ahead, left, right = cos > -0.4, sin > -0.7, sin < 0.7
        seen = torch.stack([ahead, ahead & left, ahead & right, left, right], -1)
        nose = torch.arange(5, device=cos.device) == 0
        return (kind >= recipe.part_face) | (kind >= 0) & torch.where(kind < recipe.part_face / 3, nose, seen)


def joint_offsets(count: int, rng: Rng) -> Tensor:
    """[N, 17, 3] of about unit size: the same on both sides of the body, with the face moved mostly as one."""
    offsets = rng.normal(count, 17, 3)[:, detector.LEFT_TWIN]
    offsets[:, FACE] = 0.5 * offsets[:, FACE] + rng.normal(count, 1, 3) * offsets.new_tensor([1, 1, 0])
    offsets[:, 0, 2] = 0
    offsets[:, 1::2, 2] *= -1
    return offsets * offsets.new_tensor(detector.UNSURE)[:, None]


def _missing(count: int, frames: int, share: float, rng: Rng) -> Tensor:
    """[N, T, 17]: in a share of the walks, the face, an arm or both arms are gone, for part of the time or all."""
    parts = torch.zeros(4, 17, dtype=torch.bool, device=rng.device)
    parts[0, FACE] = parts[1, 7:11:2] = parts[2, 8:11:2] = parts[3, 7:11] = True
    lost = parts[rng.integers(len(parts), count)] & rng.chance(share, count, 1)
    time = torch.linspace(0, 1, frames, device=rng.device)
    during = (time - rng.uniform(0, 1, count, 1)).abs() < rng.uniform(0.15, 1.5, count, 1)
    return during[..., None] & lost[:, None]
