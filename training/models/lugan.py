"""LUGAN's transform: one full-rank matrix Q = L·U per clip and target view.

The paper's is 3×3, on (x, y, 1), and can mirror and squeeze a walk. A 4×4 one, on (x, y, depth, 1), can also turn it.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

DIAGONAL_FLOOR = 0.02
DEPTH_FLOOR = 0.2


class Transforms(NamedTuple):
    """What a generator makes of a clip."""

    q: Tensor  # [N, V, 3, 3], or [N, V, 4, 4] with offsets
    offsets: Tensor | None = None  # [N, 3, 17, T']: each joint's shift in x and y, and its depth
    step: int = 1  # the views, and the offsets, are of every so many of the clip's frames

    def draw(self, pose: Tensor) -> Tensor:
        """The clip's pose [N, 2, 17, T] → its views [N, V, 2, 17, T']."""
        pose = pose[..., :: self.step]
        if self.offsets is None:
            return project(self.q, pose)
        return project(self.q, nn.functional.pad(pose, (0, 0, 0, 0, 0, 1)) + self.offsets)

    def at_every_frame(self, frames: int, step: int) -> "Transforms":
        """For a walk of which the generator read every `step`-th frame. The offsets are interpolated."""
        if self.offsets is None:
            return Transforms(self.q)
        knots = torch.arange(self.offsets.shape[-1], device=self.q.device)[:, None]
        places = (torch.arange(frames, device=self.q.device) / (step * self.step)).clamp(max=len(knots) - 1)
        return Transforms(self.q, self.offsets.float() @ (1 - (places - knots).abs()).clamp(min=0))


class Compose(nn.Module):
    """A network's outputs [..., 2, size, size] → Q [..., size, size]. Outputs of zero give about the identity."""

    eye: Tensor
    triangles: Tensor

    def __init__(self, lu: bool, size: int = 3) -> None:
        super().__init__()
        self.lu, ones = lu, torch.ones(size, size)
        self.register_buffer("eye", torch.eye(size), persistent=False)
        # A turn takes a pivot through zero. With L's diagonal fixed, U's alone must get there, and no saddle holds it.
        lower = ones.tril(-1 if size > 3 else 0)
        self.register_buffer("triangles", torch.stack([lower, ones.triu()]), persistent=False)

    def forward(self, raw: Tensor) -> Tensor:
        with torch.autocast(raw.device.type, enabled=False):
            if not self.lu:
                return self.eye + raw.float().sum(-3)
            factors = self.eye + raw.float() * self.triangles
            # A diagonal entry may have either sign, which lets Q mirror a walk, but it cannot reach zero.
            away = torch.where(factors < 0, -DIAGONAL_FLOOR * self.eye, DIAGONAL_FLOOR * self.eye)
            lower, upper = (factors + away).chunk(2, -3)
            return (lower @ upper).flatten(-3, -2)


def project(transforms: Tensor, points: Tensor) -> Tensor:
    """Apply Q [N, V, D + 1, D + 1] to points [N, D, 17, T] and a 1, and divide by its last row: [N, V, 2, 17, T]."""
    with torch.autocast(points.device.type, enabled=False):
        homogeneous = nn.functional.pad(points.float().flatten(2), (0, 0, 0, 1), value=1.0)
        moved = (transforms.float().flatten(1, 2) @ homogeneous).unflatten(1, transforms.shape[1:3])
        return (moved[:, :, :2] / moved[:, :, -1:].clamp(min=DEPTH_FLOOR)).unflatten(-1, points.shape[2:])
