"""A checkpoint as release 0.1.0 wrote it, with weights drawn from their names, and what that release made of it."""

import json
import zlib

import numpy as np
import pytest
import safetensors.torch
import torch

from export.pipeline import export_model
from gait_sdk import GaitSDK
from training.checkpoint import load_model
from training.models import GaitModel, ModelConfig

CONFIG = {
    "preset": "default",
    "preparation": {"fps": 30.0, "window": 60, "min_confidence": 0.0, "edge_confidence": 0.4},
    "views": [0.0, 90.0],
    "levels": ["joint", "part", "body"],
    "lu": True,
    "source_size": 224,
}
FINGERPRINT = "1e14c564106d50809a92dd720ecd6d19"
# The first value of each head, and the last frame's right ankle in each view.
EMBEDDING = np.array(
    [
        [-0.08073, 0.04898, -0.04432, -0.04365, -0.0531, 0.11304, -0.06985, -0.12733],
        [-0.06405, -0.02738, -0.00292, -0.03915, 0.03698, 0.0792, 0.03622, 0.125],
    ]
).ravel()
VIEWS = [[307.96, 612.8], [339.79, 548.8]]


def drawn(name, shape):
    return np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape).astype(np.float32)


def clip():
    swing = np.sin(np.arange(60)[:, None, None] / 5 + 3 * drawn("phase", (17, 2)))
    pixels = 300 + 20 * drawn("pose", (17, 2)) + np.outer(np.arange(17), [0, 15]) + 9 * swing
    return np.concatenate([pixels, np.ones((60, 17, 1))], -1).astype(np.float32)


def write_checkpoint(path):
    tensors, checksum = GaitModel(ModelConfig.from_dict(CONFIG)).state_dict(), 0
    for name, like in sorted(tensors.items()):
        values = drawn(name, like.shape or 1).reshape(like.shape)
        scaled = values / like[0].numel() ** 0.5 if like.ndim > 1 else values / 5 + name.endswith(("weight", "var"))
        tensors[name] = torch.tensor(scaled).to(like.dtype)
        checksum = zlib.crc32(tensors[name].numpy().tobytes(), checksum)
    header = {"config": CONFIG, "calibration": None, "format_version": 1, "kind": "model", "checksum": checksum}
    path.write_bytes(safetensors.torch.save(tensors, {"lugan_gait": json.dumps(header)}))
    return path


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("version-1") / "model.safetensors")


def test_it_exports_to_the_same_embeddings_views_and_fingerprint(checkpoint, tmp_path):
    export_model(checkpoint, tmp_path)
    with GaitSDK(tmp_path / "embedder.onnx") as sdk:
        assert sdk.info.fingerprint == FINGERPRINT
        np.testing.assert_allclose(sdk.embed(clip())[::16], EMBEDDING, atol=2e-5)
        np.testing.assert_allclose(sdk.generate_views(clip())[:, -1, -1], VIEWS, atol=0.02)


def test_it_fine_tunes_and_keeps_its_network(checkpoint, gait_train, write_dataset, tmp_path):
    options = ["--steps", 2, "--people", 8, "--clips", 2, "--no-calibration"]
    gait_train("finetune", write_dataset("folders", train=3, test=2), "--from", checkpoint, "--out", tmp_path, *options)
    before, after = (load_model(source)(torch.tensor(clip())[None])[0] for source in (checkpoint, tmp_path))
    assert before @ after > 0.9 and not torch.equal(before, after)
