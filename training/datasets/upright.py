"""Which way up the bodies are. A set with x and y exchanged, or y growing upwards, would load and score badly."""

from pathlib import Path

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.skeletons import HIPS, SHOULDERS
from training.datasets.walks import WalkSet

SAMPLE = 64  # walks


def head_direction(walk: np.ndarray) -> str | None:
    """Where in the picture the shoulders of [T, 17, 3] lie from the hips. None if no frame shows both."""
    shoulders, hips = walk[:, SHOULDERS], walk[:, HIPS]
    torso = (shoulders - hips).mean(1)
    seen = (np.minimum(shoulders, hips)[..., 2] > 0).all(1) & np.isfinite(torso).all(1) & torso[:, :2].any(1)
    if not seen.any():
        return None
    x, y = np.median(torso[seen, :2], 0)
    return ("left" if x < 0 else "right") if abs(x) > abs(y) else "up" if y < 0 else "down"


def require_upright(source: Path, walks: WalkSet) -> None:
    sample = np.linspace(0, len(walks) - 1, min(SAMPLE, len(walks)), dtype=int)
    found = [direction for index in sample if (direction := head_direction(walks.frames(index)))]
    if found and (usual := max(sorted(set(found)), key=found.count)) != "up":
        cause = "are upside down" if usual == "down" else "lie on their side"
        raise InputError(f"most bodies in {source} {cause}: a joint must be x, then y, with y growing downwards")
