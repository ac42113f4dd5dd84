"""The `default` preset's networks in version 1 checkpoints. What they compute must not change."""

from training.models.v1.networks import GenerativeBranch, Generator, SourceBranch

FRAME_STEP = 1

__all__ = ["FRAME_STEP", "GenerativeBranch", "Generator", "SourceBranch"]
