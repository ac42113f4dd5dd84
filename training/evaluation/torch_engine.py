"""A PyTorch model behind `GaitSDK`, so that checkpoints get the runtime's own preparation and pooling."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gait_sdk.model.info import ModelInfo
from gait_sdk.sdk import GaitSDK
from training.models.gait_model import GaitModel

CLIPS_AT_ONCE = {"cpu": 32, "cuda": 256}


class TorchEngine:
    def __init__(self, model: GaitModel, role: str, network: Callable[[Tensor], Tensor]) -> None:
        config = model.config
        self.info = ModelInfo(role=role, preparation=config.preparation, views=config.views, fingerprint="unexported")
        self._network, self._device = network, next(model.parameters()).device

    def run(self, clips: np.ndarray) -> np.ndarray:
        step = CLIPS_AT_ONCE.get(self._device.type, 32)
        with torch.no_grad():
            batches = (torch.tensor(clips[at : at + step], device=self._device) for at in range(0, len(clips), step))
            return np.concatenate([self._network(batch).float().cpu().numpy() for batch in batches])

    def close(self) -> None:
        """The model is the caller's."""


def as_sdk(model: GaitModel, source_view: int | None = None, calibration: dict[str, Any] | None = None) -> GaitSDK:
    """`model` must be in eval mode. With `source_view`, each clip stands in for its generated one of that index."""

    def embed(clips: Tensor) -> Tensor:
        if source_view is None:
            return model(clips)
        return model(clips, source_view=torch.full((len(clips),), source_view, device=clips.device))

    generator = TorchEngine(model, "generator", model.generate) if model.config.views else None
    embedder = TorchEngine(model, "embedder", embed)
    embedder.info = replace(embedder.info, calibration=calibration)
    return GaitSDK.from_engine(embedder, generator)
