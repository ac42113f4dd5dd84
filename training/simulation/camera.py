"""Pinhole cameras that film 3D walks. At a view of 0° the walker comes towards the camera, and at 180° leaves."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from training.rng import Rng

PICTURE_CENTRE = (640.0, 360.0)
HIP_HEIGHT = 0.9  # m


@dataclass(frozen=True)
class Cameras:
    """One camera per walk: every field is [N]. Angles are in degrees, and distances in metres."""

    view: Tensor
    distance: Tensor
    height: Tensor
    focal: Tensor  # pixels
    pan: Tensor  # how far the aim is off the walker's hips
    tilt: Tensor
    roll: Tensor
    speed: Tensor  # of the walker across the floor, per second

    @staticmethod
    def level(view: Tensor, distance: float = 6.5, height: float = 1.5) -> "Cameras":
        """The same plain camera at each view."""
        zero = torch.zeros_like(view, dtype=torch.float32)
        return Cameras(view.float(), zero + distance, zero + height, zero + 1000, zero, zero, zero, zero + 1.2)

    @staticmethod
    def studio(view: Tensor, rng: Rng) -> "Cameras":
        """Aimed at the walker, from a distance, height and zoom that differ for every walk."""
        count = len(view)
        place = {"distance": (5, 8), "height": (1, 2.5), "focal": (600, 1400)}
        return replace(Cameras.level(view), **{name: rng.uniform(*span, count) for name, span in place.items()})

    @staticmethod
    def anywhere(count: int, rng: Rng) -> "Cameras":
        """As people mount them: all round, near or far, low or high, and not aimed at anyone."""
        return Cameras(
            view=rng.uniform(0, 360, count),
            distance=3 * 4 ** rng.uniform(0, 1, count),
            height=rng.uniform(0.9, 3, count),
            focal=rng.uniform(600, 1400, count),
            pan=14 * rng.normal(count).clamp(-2.2, 2.2),
            tilt=5 * rng.normal(count),
            roll=2 * rng.normal(count),
            speed=rng.uniform(0.9, 1.5, count),
        )

    def film(self, joints: Tensor, fps: float) -> Tensor:
        """Walks on the spot [N, T, 17, 3] → pixels [N, T, 17, 2], y down. They pass the origin halfway through."""
        frames = joints.shape[1]
        seconds = (torch.arange(frames, device=joints.device) - frames / 2) / fps
        view = self.view.deg2rad()
        position = torch.stack([self.distance * view.cos(), self.height, -self.distance * view.sin()], -1)
        axes = self._axes()
        # A long walk is slowed down so that it never reaches the camera.
        speed = torch.minimum(self.speed, self.distance * fps / frames)
        offset = (speed[:, None] * seconds)[..., None] * axes[:, :1] - position[:, None] @ axes
        seen = (joints.flatten(1, 2) @ axes).view_as(joints) + offset[:, :, None]
        zoom = self.focal[:, None, None] / seen[..., 2].clamp(min=0.3)
        return torch.stack([seen[..., axis] * zoom + centre for axis, centre in enumerate(PICTURE_CENTRE)], -1)

    def _axes(self) -> Tensor:
        """[N, 3, 3], whose columns are the picture's right, its down, and the line of sight."""
        heading = (self.view + 180 + self.pan).deg2rad()
        dip = torch.atan2(self.height - HIP_HEIGHT, self.distance) + self.tilt.deg2rad()
        ahead = torch.stack([heading.cos() * dip.cos(), -dip.sin(), -heading.sin() * dip.cos()], -1)
        right = torch.stack([heading.sin(), torch.zeros_like(dip), heading.cos()], -1)
        down = torch.linalg.cross(ahead, right)
        cos, sin = self.roll.deg2rad().cos()[:, None], self.roll.deg2rad().sin()[:, None]
        return torch.stack([cos * right + sin * down, cos * down - sin * right, ahead], -1)
