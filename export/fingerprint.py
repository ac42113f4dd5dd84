"""The name by which galleries and sibling files know a model."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from gait_sdk.model.preparation import Preparation


def fingerprint(weights: Mapping[str, np.ndarray], preparation: Preparation) -> str:
    """A digest of what decides a walk's embedding.

    It is taken from the checkpoint's arrays rather than the graph, which changes with the exporter's version
    and the precision. Files made from an ONNX file inherit it.
    """
    settings = {name: float(value) for name, value in asdict(preparation).items()}
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for name, array in sorted(weights.items()):
        digest.update(json.dumps([name, array.shape]).encode())
        digest.update(array.astype("<f4").tobytes())
    return digest.hexdigest()[:32]
