"""The name by which galleries and sibling files know a model. It follows what the network computes."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from export.response import response
from gait_sdk.model.preparation import Preparation
from training.checkpoint import load_model, read_tensors
from training.models import ModelConfig

# Machines differ in a response by about 1e-13, so they round it apart for fewer than one model in a million.
RESOLUTION = 1e-5

# What `code_response` gives in release 0.1.0, by the preset that its checkpoints name.
RELEASED = {
    "default": (3.1864708, 5.4383303, 0.5683396, 1.7307401, 4.2478020, -0.7681020),
    "paper": (-0.1445482, 1.2187837, 0.6215226, 0.0903507, 0.7396948, -0.2497284),
}


def fingerprint(checkpoint: Path) -> str:
    """A digest of the weights, the preparation, and the network's response to fixed clips.

    The response stands for the code and its constants. The graph cannot, since it changes with the exporter's version
    and the precision. Release 0.1.0 left the response out, so its checkpoints go without it for as long as their
    network computes what it did then. Files made from an ONNX file inherit its fingerprint.
    """
    model, (weights, header) = load_model(checkpoint), read_tensors(checkpoint, "model")
    settings = {name: float(value) for name, value in asdict(model.config.preparation).items()}
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for name, tensor in sorted(weights.items()):
        digest.update(json.dumps([name, tensor.shape]).encode())
        digest.update(tensor.float().numpy().astype("<f4").tobytes())
    released = RELEASED.get(header["config"].get("preset")) if header["format_version"] == 1 else None
    if not released or not np.allclose(code_response(model.config), released, rtol=0, atol=RESOLUTION):
        digest.update(np.round(response(model.config, model.state_dict()) / RESOLUTION).astype("<i8").tobytes())
    return digest.hexdigest()[:32]


def code_response(config: ModelConfig) -> np.ndarray:
    """The response of `config`'s kind of network, whatever its weights, with each switch on and then off."""
    on = replace(config, preparation=Preparation(window=24), views=(0.0, 90.0), levels=("joint", "part", "body"))
    return np.concatenate([response(replace(on, lu=True)), response(replace(on, lu=False, levels=()))])
