"""Pinhole cameras that film 3D walks. At a view of 0° the walker comes towards the camera, and at 180° leaves."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from training.rng import Rng

PICTURE_CENTRE = (640.0, 360.0)
HIP_HEIGHT = 0.9  # m
BODY_SIZE = 1.25  # m: a typical torso, thigh and shin


class Path(NamedTuple):
    """Each walker in each frame, [N, T]. Angles are in radians."""

    x: Tensor  # on the floor, from the camera
    z: Tensor
    heading: Tensor
    view: Tensor
    elevation: Tensor  # of the camera, seen from the hips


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
    distortion: Tensor  # barrel: at r focal lengths from the centre, the picture shrinks by about 1 + this · r²
    speed: Tensor  # of the walker across the floor, per second
    turn: Tensor  # of the walker to their left, per second

    @staticmethod
    def level(view: Tensor, distance: float = 6.5, height: float = 1.5) -> "Cameras":
        """The same plain camera at each view."""
        zero = torch.zeros_like(view, dtype=torch.float32)
        place = (view.float(), zero + distance, zero + height, zero + 1000)
        return Cameras(*place, pan=zero, tilt=zero, roll=zero, distortion=zero, speed=zero + 1.2, turn=zero)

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
            height=rng.uniform(0.9, 3.3, count),
            focal=rng.uniform(600, 1400, count),
            pan=14 * rng.normal(count).clamp(-2.2, 2.2),
            tilt=5 * rng.normal(count),
            roll=2 * rng.normal(count),
            distortion=0.3 * rng.uniform(0, 1, count).square(),
            speed=rng.uniform(0.9, 1.5, count),
            turn=torch.zeros(count, device=rng.device),
        )

    def __getitem__(self, rows: Tensor) -> "Cameras":
        return Cameras(*(values[rows] for values in vars(self).values()))

    def path(self, frames: int, fps: float, moving: Tensor | None = None) -> Path:
        """Walkers pass the origin halfway through. `moving` [N, T] is 1 at their full speed, and 0 at a stop."""
        seconds = (torch.arange(frames, device=self.view.device) - frames / 2) / fps
        heading = self.turn.deg2rad()[:, None] * seconds
        # A long walk is slowed down so that it never reaches the camera.
        step = torch.minimum(self.speed, 1.4 * self.distance * fps / frames)[:, None] / fps
        step = step if moving is None else step * moving
        x, z = (torch.stack([heading.cos(), -heading.sin()]) * step).cumsum(-1)
        view, distance = self.view.deg2rad()[:, None], self.distance[:, None]
        x, z = x - x[:, frames // 2, None] - distance * view.cos(), z - z[:, frames // 2, None] + distance * view.sin()
        elevation = (self.height[:, None] - HIP_HEIGHT).atan2(x.hypot(z))
        return Path(x, z, heading, z.atan2(-x) - heading, elevation)

    def film(self, joints: Tensor, fps: float, moving: Tensor | None = None) -> Tensor:
        """Walks on the spot [N, T, 17, 3] → pixels [N, T, 17, 2], y down."""
        path, axes = self.path(joints.shape[1], fps, moving), self._axes()
        x, y, z = joints.permute(3, 0, 2, 1).contiguous()  # with time last, every row is long enough to be quick
        cos, sin = path.heading.cos()[:, None], path.heading.sin()[:, None]
        room = [
            cos * x + sin * z + path.x[:, None],
            y - self.height[:, None, None],
            cos * z - sin * x + path.z[:, None],
        ]
        right, down, ahead = (axes.mT @ torch.stack(room, 1).flatten(2)).unbind(1)
        ahead = ahead.clamp(min=0.3)
        radius = (right * right + down * down) / (ahead * ahead)
        zoom = self.focal[:, None] / (ahead * (1 + 2 * self.distortion[:, None] * radius).sqrt())
        pixels = [
            (along * zoom + centre).view_as(x).mT for along, centre in zip((right, down), PICTURE_CENTRE, strict=True)
        ]
        return torch.stack(pixels, -1)

    def _axes(self) -> Tensor:
        """[N, 3, 3], whose columns are the picture's right, its down, and the line of sight."""
        heading = (self.view + 180 + self.pan).deg2rad()
        dip = torch.atan2(self.height - HIP_HEIGHT, self.distance) + self.tilt.deg2rad()
        ahead = torch.stack([heading.cos() * dip.cos(), -dip.sin(), -heading.sin() * dip.cos()], -1)
        right = torch.stack([heading.sin(), torch.zeros_like(dip), heading.cos()], -1)
        down = torch.linalg.cross(ahead, right)
        cos, sin = self.roll.deg2rad().cos()[:, None], self.roll.deg2rad().sin()[:, None]
        return torch.stack([cos * right + sin * down, cos * down - sin * right, ahead], -1)


def level_projections(views: Tensor) -> Tensor:
    """[V, 4, 4]: `Cameras.level` as matrices, for a body of unit size whose hips are at the origin and stay there."""
    cameras = Cameras.level(views)
    axes, reach = cameras._axes().mT, cameras.distance.hypot(cameras.height - HIP_HEIGHT) / BODY_SIZE
    matrices = torch.nn.functional.pad(torch.cat([axes, axes[:, 2:] / reach[:, None, None]], 1), (0, 1))
    matrices[:, 3, 3] = 1
    return matrices
