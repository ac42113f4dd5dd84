"""The complete-view model: a source branch, and a generative branch that reads LUGAN's views."""

import torch
from torch import Tensor, nn

from gait_sdk.errors import GaitError
from gait_sdk.model.info import EMBEDDING_SIZE
from training.models import compact, paper
from training.models.config import ModelConfig
from training.models.lugan import project
from training.models.normalise import Normalise

FAMILIES = {"default": compact, "paper": paper}


class GaitModel(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        family = FAMILIES[config.preset]
        self.normalise = Normalise(config.preparation)
        source_size = config.source_size if config.views else EMBEDDING_SIZE
        self.source = family.SourceBranch(config, source_size)
        self.generator = family.Generator(config) if config.views else None
        self.generative = family.GenerativeBranch(config, EMBEDDING_SIZE - source_size) if config.views else None

    def branches(self, poses: Tensor, source_view: Tensor | None = None, noise: Tensor | None = None) -> list[Tensor]:
        """[N, window, 17, 3] → each branch's features [N, experts, size], of unit length.

        An expert learns to tell people apart by itself, from its own loss. No gradient reaches the generator.
        With `source_view` [N], an index into the views, a clip stands in for the generated one of its own view.
        `noise` [N, source.noise_size], in standard deviations, is added to the source branch's statistics.
        """
        pose, weight, *_ = self.normalise(poses)
        features = [self.source(pose, weight) if noise is None else self.source(pose, weight, noise)]
        if self.generator is not None and self.generative is not None:
            with torch.no_grad():
                transforms = self.generator(pose, weight)
            if source_view is not None:
                own = source_view[:, None] == torch.arange(len(self.config.views), device=poses.device)
                transforms = torch.where(own[..., None, None], torch.eye(3, device=poses.device), transforms)
            step = self.generative.frame_step
            features.append(self.generative(project(transforms, pose[..., ::step]), weight[..., ::step]))
        return [nn.functional.normalize(feature.float(), dim=-1, eps=1e-6) for feature in features]

    def forward(self, poses: Tensor, source_view: Tensor | None = None) -> Tensor:
        """[N, window, 17, 3] → [N, 256], of unit length. The cosine of two is the mean of their experts' cosines."""
        experts = torch.cat(self.branches(poses, source_view), 1)
        joined = experts.flatten(1) / experts.shape[1] ** 0.5
        return nn.functional.pad(joined, (0, EMBEDDING_SIZE - joined.shape[1]))

    def generate(self, poses: Tensor) -> Tensor:
        """[N, window, 17, 3] → [N, V, window, 17, 2], in pixels."""
        if self.generator is None:
            raise GaitError("this model was trained without generated views")
        body = self.normalise(poses)
        return body.to_pixels(project(self.generator(body.pose, body.weight), body.pose))
