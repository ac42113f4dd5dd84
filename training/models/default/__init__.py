"""The `default` preset's networks, which are sized for speed and built from few operators."""

from training.models.default.branches import GenerativeBranch, SourceBranch
from training.models.default.generator import Generator
from training.models.default.signals import FRAME_STEP

__all__ = ["FRAME_STEP", "GenerativeBranch", "Generator", "SourceBranch"]
