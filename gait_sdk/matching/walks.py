"""What matching is told about walks: their embeddings and labels, never their keypoints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Probe:
    """The walk that is asked about."""

    vector: np.ndarray  # [D], as the model gave it
    camera: str | None = None
    seconds: float | None = None  # of walking, from the quality gate


@dataclass(frozen=True)
class NamedWalks:
    """Walks of known people, one row each."""

    vectors: np.ndarray  # [N, D], as the model gave them
    names: Sequence[str]
    cameras: Sequence[str | None]
