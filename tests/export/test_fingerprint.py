import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from export.fingerprint import RESOLUTION, fingerprint
from export.response import response
from gait_sdk.model.preparation import Preparation
from training import checkpoint
from training.checkpoint import load_model, save_model
from training.models import PRESETS, GaitModel, hypergraph


def without_edge_degrees(level):
    incidence = torch.tensor([[float(joint in edge) for edge in hypergraph.EDGES[level]] for joint in range(17)])
    scaled = incidence / incidence.sum(1, keepdim=True).sqrt()
    return scaled @ scaled.T


CHANGES = {
    "training.models.hypergraph.hypergraph_operator": without_edge_degrees,
    "training.models.normalise.SMOOTHING": 0.21,
}


@pytest.fixture
def of(tmp_path):
    def save_and_name(model, calibration=None):
        save_model(model, tmp_path / "model.safetensors", calibration)
        return fingerprint(tmp_path / "model.safetensors")

    return save_and_name


def test_weights_preparation_and_switches_matter_and_calibration_does_not(of):
    model = load_model("default")
    found = [of(model)]
    assert of(model, {"rate": 0.01}) == found[0]
    for changes in ({"levels": model.config.levels[::-1]}, {"preparation": Preparation(edge_confidence=0.5)}):
        model.config = replace(model.config, **changes)
        found.append(of(model))
    weight = next(model.parameters()).data
    weight.copy_(weight.nextafter(weight + 1))
    assert len({*found, of(model)}) == 4


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_of_code_matters(of, monkeypatch, name):
    before = fingerprint(checkpoint.BUNDLED), of(load_model("default"))
    monkeypatch.setattr(name, CHANGES[name])
    assert not {fingerprint(checkpoint.BUNDLED), of(load_model("default"))} & set(before)


def test_a_version_1_checkpoint_keeps_its_fingerprint_only_while_it_computes_the_same(of, monkeypatch):
    model = GaitModel(replace(PRESETS["paper"], views=(), preparation=Preparation(window=12)))
    for tensor in model.state_dict().values():
        tensor.fill_(1 / 64)
    monkeypatch.setattr(checkpoint, "FORMAT_VERSION", 1)
    released = "aebc155412c388ff29b595df1fa49086"  # from release 0.1.0
    assert of(model) == released
    monkeypatch.setattr(hypergraph, "hypergraph_operator", without_edge_degrees)
    assert of(model) != released


def test_the_response_does_not_depend_on_how_the_processor_rounds():
    program = (
        "from export.response import response; from training.checkpoint import load_model;"
        "model = load_model('default'); print(*response(model.config, model.state_dict()))"
    )
    plain = {"ATEN_CPU_CAPABILITY": "default", "MKL_ENABLE_INSTRUCTIONS": "SSE4_2"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | plain, text=True)
    model = load_model("default")
    here = response(model.config, model.state_dict())
    np.testing.assert_allclose(np.array(printed.split(), float), here, rtol=0, atol=1e-6 * RESOLUTION)
    assert torch.get_default_dtype() == torch.float32
