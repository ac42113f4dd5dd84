"""LUGAN with depth: each joint is lifted out of the picture, and a 4×4 Q = L·U turns the walk to each view."""

import torch
from torch import Tensor, nn

from training.models.config import ModelConfig
from training.models.layers import temporal, time_shares
from training.models.lugan import Compose, Transforms
from training.models.normalise import GUESSABLE, Normalised

WIDTH, GAIN = 64, 0.3
STEP = 2  # of the frames that the networks read: depth is predicted at every second one


class Generator(nn.Module):
    """The pose is encoded once for all target views.

    Beside its depth, each joint gets a shift in the picture. That takes out an estimator's errors and the bend of a
    curved path, which one Q for the whole clip cannot follow.
    """

    gaps: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        joint = torch.eye(17)
        self.register_buffer("gaps", torch.block_diag(*[joint[1::2] - joint[2::2]] * 2), persistent=False)
        inputs = 34 + len(self.gaps) + len(GUESSABLE)
        self.encoder = nn.Sequential(nn.BatchNorm1d(inputs), temporal(inputs, WIDTH, 3, STEP), nn.ReLU())
        self.near = nn.Conv1d(WIDTH, WIDTH, 3, padding=1)
        self.far = nn.Conv1d(WIDTH, WIDTH, 3, padding=2, dilation=2)
        self.context = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH))
        self.clip = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU())
        self.size = size = 4 if config.depth else 3
        self.offsets = _zeroed(nn.Conv1d(WIDTH, 3 * 17, 1)) if config.depth else None
        self.factors = _zeroed(nn.Linear(2 * WIDTH, len(config.views) * 2 * size * size))
        if config.depth:  # until Q knows which way someone walks, the source's x does harm, and shifts would cancel it
            self.factors.get_parameter("bias").data.view(-1, 2, 4, 4)[:, 1, 0, 0] = -1 / GAIN
        self.compose = Compose(config.lu, size)

    def forward(self, body: Normalised, views: Tensor | None = None) -> Transforms:
        """For the views [K], or for all."""
        pose = body.pose.flatten(1, 2)
        frames = self.encoder(torch.cat([pose, (self.gaps @ pose).abs(), body.guessed()], 1))
        shares = time_shares(body.weight, frames.shape[-1])
        frames = frames + self.near(frames).relu()
        frames = frames + (self.far(frames) + self.context((frames @ shares).flatten(1))[..., None]).relu()
        raw = (GAIN * self.factors(self.clip((frames @ shares).flatten(1)))).unflatten(1, (-1, 2, self.size, self.size))
        transforms = self.compose(raw if views is None else raw.index_select(1, views))
        offsets = (0.1 * self.offsets(frames)).unflatten(1, (3, 17)) if self.offsets else None
        return Transforms(transforms, offsets, STEP)


def _zeroed(layer: nn.Module) -> nn.Module:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
