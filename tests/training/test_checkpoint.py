import json
import pickle
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from gait_sdk import GaitError
from training import checkpoint
from training.checkpoint import load_calibration, load_model, save_model
from training.models import PRESETS, GaitModel


@pytest.fixture
def saved(tmp_path):
    model = GaitModel(replace(PRESETS["default"], views=(0.0, 90.0), levels=("part",), lu=False))
    save_model(model, tmp_path / "model.safetensors", {"rate": 0.01})
    return model.eval(), tmp_path / "model.safetensors"


def test_a_file_or_its_run_folder_gives_the_same_model_back(saved, walk):
    model, path = saved
    clip = torch.tensor(walk(seconds=2.0))[None]
    for source in (path, path.parent):
        loaded = load_model(source)
        assert loaded.config == model.config
        assert torch.equal(loaded(clip), model(clip))
        assert load_calibration(source) == {"rate": 0.01}


def with_header(content, **changes):
    size = int.from_bytes(content[:8], "little")
    header = json.loads(json.loads(content[8 : 8 + size])["__metadata__"][checkpoint.METADATA_KEY])
    return safetensors.torch.save(
        safetensors.torch.load(content), {checkpoint.METADATA_KEY: json.dumps(header | changes)}
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"", "damaged"),
        (lambda content: content[:-9], "damaged"),
        (lambda content: content[:-9] + bytes([content[-9] ^ 1]) + content[-8:], "checksum"),
        (lambda content: pickle.dumps({"weights": 1}), "not a checkpoint"),
        (lambda content: safetensors.torch.save({"weight": torch.ones(2)}), "not one that gait-train wrote"),
        (lambda content: with_header(content, format_version=checkpoint.FORMAT_VERSION + 1), "upgrade"),
        (lambda content: with_header(content, kind="training state"), "not a model"),
        (lambda content: with_header(content, config={"preset": "other", "preparation": {}}), "can build"),
        (lambda content: with_header(content, config={"preparation": {}}), "can build"),
    ],
)
def test_a_damaged_or_foreign_file_is_named(saved, spoil, message):
    _, path = saved
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(GaitError, match=message) as raised:
        load_model(path)
    assert str(path) in str(raised.value)


def test_a_missing_file_or_unfinished_run_is_named(tmp_path):
    with pytest.raises(GaitError, match="no checkpoint"):
        load_model(tmp_path / "typo")
    with pytest.raises(GaitError, match="finished training run"):
        load_model(tmp_path)


def test_weights_that_are_not_finite_never_replace_good_ones(saved):
    model, path = saved
    good = path.read_bytes()
    next(model.parameters()).data.fill_(torch.nan)
    with pytest.raises(GaitError, match="not finite"):
        save_model(model, path)
    assert path.read_bytes() == good
