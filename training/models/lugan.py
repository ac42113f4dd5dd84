"""LUGAN's transform: one full-rank 3×3 matrix Q = L·U per clip and target view."""

import torch
from torch import Tensor, nn

DIAGONAL_FLOOR = 0.02
DEPTH_FLOOR = 0.2


class Compose(nn.Module):
    """A network's outputs [..., 2, 3, 3] → Q [..., 3, 3]. Outputs of zero give about the identity."""

    def __init__(self, lu: bool) -> None:
        super().__init__()
        self.lu = lu
        self.eye: Tensor
        self.triangles: Tensor
        self.register_buffer("eye", torch.eye(3), persistent=False)
        self.register_buffer(
            "triangles", torch.stack([torch.ones(3, 3).tril(), torch.ones(3, 3).triu()]), persistent=False
        )

    def forward(self, raw: Tensor) -> Tensor:
        with torch.autocast(raw.device.type, enabled=False):
            if not self.lu:
                return self.eye + raw.float().sum(-3)
            factors = self.eye + raw.float() * self.triangles
            # A diagonal entry may have either sign, which lets Q mirror a walk, but it cannot reach zero.
            away = torch.where(factors < 0, -DIAGONAL_FLOOR, DIAGONAL_FLOOR)
            lower, upper = (factors + away * self.eye).unbind(-3)
            return lower @ upper


def project(transforms: Tensor, pose: Tensor) -> Tensor:
    """Apply Q [N, V, 3, 3] to (x, y, 1) of a pose [N, 2, 17, T] and divide by the third row: [N, V, 2, 17, T]."""
    with torch.autocast(pose.device.type, enabled=False):
        points = nn.functional.pad(pose.float().flatten(2), (0, 0, 0, 1), value=1.0)
        moved = (transforms.float().flatten(1, 2) @ points).unflatten(1, (-1, 3))
        plane, depth = moved.split([2, 1], 2)
        return (plane / depth.clamp(min=DEPTH_FLOOR)).unflatten(-1, pose.shape[2:])
