"""LUGAN's generator and discriminator: graph blocks and a view encoder, fused into a picture that CNNs read."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from training.models.blocks import first_blocks
from training.models.config import ModelConfig
from training.models.lugan import Compose, Transforms
from training.models.normalise import Normalised

ENCODER_WIDTHS = (32, 32, 64, 64, 64, 128, 128)
CNN_WIDTHS = (64, 128, 256, 512)
CODE, FUSED, SIDE = 128, 272, 68  # 17 joints × 272 values = 68 × 68


class PoseEncoder(nn.Module):
    """[N, 2, 17, T] → [N, T, 17, FUSED]: graph blocks on (x, y, 1), and the pose's part of the fusing linear layer."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = first_blocks(3, ENCODER_WIDTHS, levels=())[1:]  # normalising would erase the constant
        self.fuse = nn.Linear(CODE, FUSED, bias=False)

    def forward(self, pose: Tensor) -> Tensor:
        return self.fuse(self.blocks(nn.functional.pad(pose, (0, 0, 0, 0, 0, 1), value=1.0)).transpose(1, 3))


class ViewEncoder(nn.Module):
    """Every view's one-hot code → [V, T, 17, FUSED]: two layers, and the view's part of the fusing linear layer."""

    one_hot: Tensor

    def __init__(self, views: int, frames: int) -> None:
        super().__init__()
        self.frames = frames
        self.register_buffer("one_hot", torch.eye(views), persistent=False)
        self.layers = nn.Sequential(
            nn.Linear(views, 64), nn.ReLU(), nn.Linear(64, CODE), nn.ReLU(), nn.Linear(CODE, FUSED)
        )

    def forward(self) -> Tensor:
        return self.layers(self.one_hot)[:, None, None].expand(-1, self.frames, 17, -1)


class Cnn(nn.Module):
    """Five 4×4 convolutions over the fused picture [T, 68, 68], down to 3×3.

    Fusion and the first convolution are linear, so the pose and the views pass through them apart and are added
    afterwards. The result is that of concatenating them, and the pose's share is computed once for all views.
    """

    def __init__(self, frames: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(frames, CNN_WIDTHS[0], 4, 2, 1, bias=False)
        self.bias = nn.Parameter(torch.zeros(CNN_WIDTHS[0], 1, 1))
        self.rest = nn.Sequential(nn.LeakyReLU(0.2))
        for inputs, outputs in pairwise(CNN_WIDTHS):
            self.rest.extend([nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)])
        self.rest.append(nn.Conv2d(CNN_WIDTHS[-1], 1, 4, 1, 1))

    def forward(self, poses: Tensor, views: Tensor, chosen: Tensor | None) -> Tensor:
        """Codes [N, T, 17, FUSED] and [V, T, 17, FUSED] → [N, K, 3, 3], for the views `chosen` [N, K] or for all."""
        poses, views = (self.first(code.flatten(2).unflatten(2, (SIDE, SIDE))) for code in (poses, views))
        fused = poses[:, None] + (views if chosen is None else views[chosen]) + self.bias
        return self.rest(fused.flatten(0, 1)).reshape(-1, fused.shape[1], 3, 3)


class Generator(nn.Module):
    """Pose [N, 2, 17, T] → Q [N, V, 3, 3]. One CNN gives L and another U."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        frames = config.preparation.window
        self.pose, self.views = PoseEncoder(), ViewEncoder(len(config.views), frames)
        self.factors = nn.ModuleList([Cnn(frames), Cnn(frames)])
        self.compose = Compose(config.lu)

    def forward(self, body: Normalised, views: None = None) -> Transforms:
        return Transforms(self.towards(body.pose, None))

    def towards(self, pose: Tensor, chosen: Tensor | None) -> Tensor:
        """Q [N, K, 3, 3] for the views `chosen` [N, K], or for all."""
        codes = self.pose(pose), self.views()
        return self.compose(torch.stack([cnn(*codes, chosen) for cnn in self.factors], 2))


class Discriminator(nn.Module):
    """Scores [N, C] for candidates [N, C, 2, 17, T], given the source pose and the target view [N]."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        frames = config.preparation.window
        self.candidate, self.source, self.views = PoseEncoder(), PoseEncoder(), ViewEncoder(len(config.views), frames)
        self.cnn = Cnn(frames)

    def forward(self, candidates: Tensor, weights: Tensor, source: Tensor, weight: Tensor, view: Tensor) -> Tensor:
        count = candidates.shape[1]
        codes = self.candidate(candidates.flatten(0, 1)) + self.source(source).repeat_interleave(count, 0)
        return self.cnn(codes, self.views(), view.repeat_interleave(count)[:, None]).mean((1, 2, 3)).view(-1, count)
