"""What matching is told about walks: their embeddings and labels, never their keypoints."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError


@dataclass(frozen=True)
class Probe:
    """The walk that is asked about."""

    vector: np.ndarray  # [D], as the model gave it
    lookalikes: float  # their log distance from the walk
    camera: str | None = None


@dataclass(frozen=True)
class NamedWalks:
    """Walks of known people, one row each."""

    vectors: np.ndarray  # [N, D], as the model gave them
    names: Sequence[str]
    cameras: Sequence[str | None]


def per_walk(labels: Any, count: int, what: str) -> list[Any]:
    values = list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else []
    if len(values) != count:
        raise GaitError(f"{what} must be a list with one entry for each of the {count} walks")
    return values
