"""The shape of a network, as a checkpoint stores it."""

from dataclasses import dataclass, field
from typing import Any

from gait_sdk.model.preparation import Preparation

CASIA_VIEWS = tuple(float(angle) for angle in range(0, 181, 18))
HYPERGRAPHS = ("joint", "part", "body")


@dataclass(frozen=True)
class ModelConfig:
    preset: str = "default"
    preparation: Preparation = field(default_factory=Preparation)
    views: tuple[float, ...] = CASIA_VIEWS  # none: no generator and no generative branch
    levels: tuple[str, ...] = HYPERGRAPHS  # none: plain graph convolution
    lu: bool = True  # false: Q is predicted directly
    source_size: int = 192  # of the embedding's 256 values
    blocks: bool = True  # false: the `default` preset has no graph blocks at all
    depth: bool = True  # false: the `default` preset's Q is the paper's, 3×3 on (x, y, 1)
    revision: int = 2  # of the preset's network. Version 1 checkpoints name none, and hold the first.

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "ModelConfig":
        """The inverse of `dataclasses.asdict`, after a trip through JSON."""
        fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in dict(stored).items()}
        return ModelConfig(**{"revision": 1, **fields, "preparation": Preparation(**stored["preparation"])})


PRESETS = {
    "default": ModelConfig(),
    "paper": ModelConfig("paper", source_size=128, revision=1),
}
