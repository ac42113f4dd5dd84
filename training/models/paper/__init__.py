"""The `paper` preset's networks, at the widths of Pan et al."""

from training.models.paper.branches import GenerativeBranch, SourceBranch
from training.models.paper.gan import Discriminator, Generator

__all__ = ["Discriminator", "GenerativeBranch", "Generator", "SourceBranch"]
