"""The `paper` preset's networks, at the widths of Pan et al."""

from training.models.paper.branches import GenerativeBranch, SourceBranch
from training.models.paper.gan import Discriminator, Generator

FRAME_STEP = 1

__all__ = ["FRAME_STEP", "Discriminator", "GenerativeBranch", "Generator", "SourceBranch"]
