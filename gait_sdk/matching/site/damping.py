"""Weakening the directions in which one person's walks differ: a partial whitening, kept as a few rows."""

import numpy as np

FLOOR = 0.004  # of the whole variance: directions with less than this stay about as they are
DIRECTIONS = 48


def damping_rows(scatter: np.ndarray, evidence: float) -> np.ndarray:
    """[K, D] for `damp`, from the scatter [D, D] of differences between walks of one person.

    `evidence` is their number, as a multiple of a number that is too few to damp anything by.
    """
    variances, directions = np.linalg.eigh(scatter)
    floor = (FLOOR + evidence**-2) * variances.clip(0).sum() + 1e-12
    removed = 1 - (1 + variances.clip(0) / floor) ** -0.5
    return (directions * np.sqrt(removed)).T[-DIRECTIONS:].astype(np.float32)


def damp(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return vectors - vectors @ rows.T @ rows
