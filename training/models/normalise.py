"""Every network's first module: from pixels to a body of unit size, centred on its hips."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare.gaps import GUESSED

SMOOTHING = 0.2  # seconds: long enough to flatten a step, short enough to follow someone nearing the camera
GUESSABLE = (0, 7, 8, 9, 10)  # the joints that walks most often lack


class Normalised(NamedTuple):
    pose: Tensor  # [N, 2, 17, T]
    weight: Tensor  # [N, 1, T]: 1 for a real frame, 0 for padding
    origin: Tensor  # [N, 2, 1, T]: the hips, in pixels
    size: Tensor  # [N, 1, 1, T]: torso + thigh + shin, in pixels
    confidence: Tensor  # [N, 17, T]

    def guessed(self) -> Tensor:
        """[N, len(GUESSABLE), T]: 1 for a joint that preparation placed from the rest of the body, and else 0."""
        confidence = self.confidence.index_select(1, torch.tensor(GUESSABLE, device=self.pose.device))
        return nn.functional.hardsigmoid(9 - 6 / GUESSED * confidence)  # from 1 at GUESSED to 0 at twice that

    def to_pixels(self, views: Tensor) -> Tensor:
        """[N, V, 2, 17, T] → [N, V, T, 17, 2], on the source's hips and at its scale."""
        return (views * self.size[:, None] + self.origin[:, None]).permute(0, 1, 4, 3, 2)


class Normalise(nn.Module):
    """[N, window, 17, 3] → `Normalised`, of every `step`-th frame."""

    spans: Tensor
    shares: Tensor
    smooth: Tensor

    def __init__(self, preparation: Preparation, step: int = 1) -> None:
        super().__init__()
        self.step = step
        joint = torch.eye(17)
        torso = (joint[5] + joint[6] - joint[11] - joint[12]) / 2
        seconds = torch.arange(0, preparation.window, step) / preparation.fps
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
            frames = poses.float().flatten(2)
            frames = frames[:, :: self.step] if self.step > 1 else frames
            points, confidence = frames.mT.unflatten(1, (17, 3)).transpose(1, 2).split([2, 1], 1)
            hips = points[:, :, 11:13].mean(2, keepdim=True)
            centred = (points - hips).contiguous()
            lengths = torch.linalg.vector_norm(self.spans @ centred, dim=1, keepdim=True)
            size, confidence = (self.shares @ lengths @ self.smooth).clamp(min=1e-6), confidence.flatten(1, 2)
            # No joint is two body lengths from the hips: the limit keeps a detector's wild guess from swamping a clip.
            return Normalised((centred / size).clamp(-2, 2), confidence[:, 11:12].sign(), hips, size, confidence)
