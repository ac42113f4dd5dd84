"""Weakening the directions in which one person's walks differ: a partial whitening, kept as a few rows."""

import numpy as np

FLOOR = 0.004  # of the whole variance: directions with less than this stay about as they are
FEW_SAMPLES = 5  # with about this many, hardly anything is damped
DIRECTIONS = 48


def damping_rows(scatter: np.ndarray, samples: float) -> np.ndarray:
    """[K, D] for `damp`, from the scatter [D, D] of that many differences between walks of one person."""
    variances, directions = np.linalg.eigh(scatter)
    floor = (FLOOR + (FEW_SAMPLES / samples) ** 2) * variances.sum() + 1e-12
    removed = 1 - (1 + variances.clip(0) / floor) ** -0.5
    return (directions * np.sqrt(removed)).T[-DIRECTIONS:].astype(np.float32)


def damp(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return vectors - vectors @ rows.T @ rows
