"""The measure that matching works in. On its log scale, a model that crowds everyone together only shifts it."""

import numpy as np

NEAREST = 1e-6  # float32 cosines cannot tell closer vectors apart


def log_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Unit vectors [N, D] and [M, D] → ln(1 − cosine) [N, M]."""
    return np.log(np.maximum(1 - first @ second.T, NEAREST))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.finfo(np.float32).tiny)


def at_most(rows: np.ndarray, count: int) -> np.ndarray:
    """Rows from the whole length, evenly spaced."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]


def shift_between(before: np.ndarray, after: np.ndarray) -> float:
    """How far a change moves the closer half of some log distances. The closest tenth may be one person's."""
    closer = np.linspace(0.1, 0.5, 5)
    return float(np.mean(np.quantile(after, closer) - np.quantile(before, closer)))
