"""Every network's first module: from pixels to a body of unit size, centred on its hips."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gait_sdk.model.preparation import Preparation

SMOOTHING = 0.2  # seconds: long enough to flatten a step, short enough to follow someone nearing the camera


class Normalised(NamedTuple):
    pose: Tensor  # [N, 2, 17, T]
    weight: Tensor  # [N, 1, T]: 1 for a real frame, 0 for padding
    origin: Tensor  # [N, 2, 1, T]: the hips, in pixels
    size: Tensor  # [N, 1, 1, T]: torso + thigh + shin, in pixels

    def to_pixels(self, views: Tensor) -> Tensor:
        """[N, V, 2, 17, T] → [N, V, T, 17, 2], on the source's hips and at its scale."""
        return (views * self.size[:, None] + self.origin[:, None]).permute(0, 1, 4, 3, 2)


class Normalise(nn.Module):
    """[N, window, 17, 3] → `Normalised`."""

    spans: Tensor
    shares: Tensor
    smooth: Tensor

    def __init__(self, preparation: Preparation) -> None:
        super().__init__()
        joint = torch.eye(17)
        torso = (joint[5] + joint[6] - joint[11] - joint[12]) / 2
        seconds = torch.arange(preparation.window) / preparation.fps
        smooth = (-0.5 * ((seconds[:, None] - seconds) / SMOOTHING).square()).softmax(0)
        constants = {
            "spans": torch.cat([torso[None], joint[13:] - joint[11:15]]),
            "shares": torch.tensor([[1, 0.5, 0.5, 0.5, 0.5]]),
            "smooth": smooth * (smooth > 1e-12),
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, poses: Tensor) -> Normalised:
        with torch.autocast(poses.device.type, enabled=False):
            pixels = poses.float().flatten(2).mT.unflatten(1, (17, 3)).transpose(1, 2)  # [N, 3, 17, window]
            points = pixels[:, :2]
            hips = (points[:, :, 11:12] + points[:, :, 12:13]) / 2
            centred = points - hips
            x, y = (self.spans @ centred).split(1, 1)
            size = (self.shares @ (x * x + y * y).sqrt() @ self.smooth).clamp(min=1e-6)
            # No joint is two body lengths from the hips: the limit keeps a detector's wild guess from swamping a clip.
            return Normalised((centred / size).clamp(-2, 2), pixels[:, 2:, 11].sign(), hips, size)
