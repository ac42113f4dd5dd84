"""The complete-view model: a source branch, and a generative branch that reads LUGAN's views."""

import torch
from torch import Tensor, nn

from gait_sdk.errors import GaitError
from gait_sdk.model.info import EMBEDDING_SIZE
from training.models import default, paper, v1
from training.models.config import ModelConfig
from training.models.normalise import Normalise

FAMILIES = {("default", 1): v1, ("default", 2): default, ("paper", 1): paper}


class GaitModel(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        family = FAMILIES[config.preset, config.revision]
        self.normalise = Normalise(config.preparation, family.FRAME_STEP)
        self.normalise_all = Normalise(config.preparation)
        source_size = config.source_size if config.views else EMBEDDING_SIZE
        self.source = family.SourceBranch(config, source_size)
        self.generator = family.Generator(config) if config.views else None
        self.generative = family.GenerativeBranch(config, EMBEDDING_SIZE - source_size) if config.views else None
        self.noise_sizes = [self.source.noise_size, self.generative.noise_size if self.generative else 0]

    def branches(self, poses: Tensor, source_view: Tensor | None = None, noise: Tensor | None = None) -> list[Tensor]:
        """[N, window, 17, 3] → each branch's features [N, heads, size], of unit length.

        A head learns to tell people apart by itself, from its own loss. No gradient reaches the generator.
        With `source_view` [N], an index into the views, a clip stands in for the generated one of its own view.
        `noise` [N, sum(noise_sizes)], in standard deviations, is added to what the heads read.
        """
        return [features / _lengths(features) for features in self._features(poses, source_view, noise)]

    def _features(self, poses: Tensor, source_view: Tensor | None, noise: Tensor | None) -> list[Tensor]:
        body = self.normalise(poses)
        noises = (None, None) if noise is None else noise.split(self.noise_sizes, 1)
        features = [self.source(body, noises[0])]
        if self.generator is not None and self.generative is not None:
            read = self.generative.views
            with torch.no_grad():
                transforms = self.generator(body, read)
                views = transforms.draw(body.pose)
            if source_view is not None:
                read = torch.arange(len(self.config.views), device=poses.device) if read is None else read
                own = (source_view[:, None] == read)[..., None, None, None]
                views = torch.where(own, body.pose[:, None, ..., :: transforms.step], views)
            features.append(self.generative(views, body, noises[1]))
        return [feature.float() for feature in features]

    def forward(self, poses: Tensor, source_view: Tensor | None = None) -> Tensor:
        """[N, window, 17, 3] → [N, 256], of unit length. The cosine of two is the mean of their heads' cosines."""
        heads = torch.cat(self._features(poses, source_view, None), 1)
        joined = (heads / _lengths(heads)).flatten(1) / heads.shape[1] ** 0.5
        spare = EMBEDDING_SIZE - joined.shape[1]
        return nn.functional.pad(joined, (0, spare)) if spare else joined

    def generate(self, poses: Tensor) -> Tensor:
        """[N, window, 17, 3] → [N, V, window, 17, 2], in pixels."""
        if self.generator is None:
            raise GaitError("this model was trained without generated views")
        transforms, body = self.generator(self.normalise(poses)), self.normalise_all(poses)
        return body.to_pixels(transforms.at_every_frame(poses.shape[1], self.normalise.step).draw(body.pose))


def _lengths(features: Tensor) -> Tensor:
    return torch.linalg.vector_norm(features, dim=-1, keepdim=True).clamp(min=1e-6)
