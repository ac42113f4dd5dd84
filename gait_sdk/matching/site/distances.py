"""The measure that matching works in. On its log scale, a model that crowds everyone together only shifts it."""

import numpy as np

NEAREST = 1e-6  # float32 cosines cannot tell closer vectors apart


def log_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Unit vectors [N, D] and [M, D] → ln(1 − cosine) [N, M]."""
    return np.log(np.maximum(1 - first @ second.T, NEAREST))
