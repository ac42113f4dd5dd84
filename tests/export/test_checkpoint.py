"""Checkpoints of both presets, through `gait-export`, to ONNX files and real plans."""

import re
from dataclasses import replace

import pytest
import torch

from export.fingerprint import fingerprint
from export.onnx_file import read_graph, run_file
from export.parity import lowest_cosine, sample_clips
from export.pipeline import export_model
from gait_sdk import GaitSDK
from gait_sdk.engines.tensorrt.library import installed
from gait_sdk.model.info import BUNDLED
from gait_sdk.model.preparation import Preparation
from training.checkpoint import checkpoint_path, load_model, save_model
from training.models import PRESETS, GaitModel
from training.models.blocks import residual_block

CONFIGS = {
    "default": replace(PRESETS["default"], views=()),  # the bundled model covers its generator
    "paper": replace(PRESETS["paper"], views=(0.0, 90.0), levels=("part",), preparation=Preparation(window=16)),
}


@pytest.fixture(scope="module")
def small_paper():
    """Every kind of layer in the `paper` preset, but fewer and narrower: at full size its export takes minutes."""

    def one_real_block(inputs, outputs, levels, stride=1):
        if (inputs, outputs) == (128, 256):
            return residual_block(inputs, outputs, levels, stride)
        return torch.nn.Conv2d(inputs, outputs, 1, (1, stride))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("training.models.paper.branches.residual_block", one_real_block)
        patch.setattr("training.models.paper.gan.ENCODER_WIDTHS", (8, 128))
        patch.setattr("training.models.paper.gan.CNN_WIDTHS", (4, 4, 4, 4))
        patch.setattr("training.models.paper.branches.HEAD_WIDTHS", (8,))
        yield


@pytest.fixture(scope="module", params=CONFIGS)
def exported(request, tmp_path_factory, gait_export, small_paper):
    """The model, and the folder that it was exported to."""
    torch.manual_seed(0)
    model, folder = GaitModel(CONFIGS[request.param]), tmp_path_factory.mktemp(request.param)
    with torch.no_grad():
        for parameter in model.parameters():  # layers that start at zero would hide what follows them
            parameter += 0.01 * torch.randn_like(parameter)
        model(torch.tensor(sample_clips(model.config.preparation)))  # moves the batch statistics
    save_model(model, folder / "model.safetensors", {"threshold": 0.5})
    result = gait_export(folder, "--out", folder / "out")
    assert result.exit_code == 0 and "against PyTorch" in result.stdout and not result.stderr
    return load_model(folder), folder / "out"


def test_the_sdk_gives_what_pytorch_gives(exported, walk):
    model, out = exported
    clip = walk(person=3, view=54)[: model.config.preparation.window]
    with GaitSDK(out / "embedder.onnx") as sdk, torch.no_grad():
        assert sdk.embed(clip) @ model(torch.tensor(clip[None]))[0].numpy() >= 0.9999
        assert (sdk.views, sdk.info.calibration) == (model.config.views, {"threshold": 0.5})
        if sdk.views:
            assert sdk.generate_views(clip).shape == (2, len(clip), 17, 2)


def test_files_stand_alone_and_hold_no_paths(exported):
    model, out = exported
    assert {path.name for path in out.iterdir()} == {"embedder.onnx", *["generator.onnx"] * bool(model.config.views)}
    for path in out.iterdir():
        assert not re.search(
            rb"\w{4}\.py\b|site-packages|pkg\.torch|" + re.escape(bytes(out.parent)), path.read_bytes()
        )
        assert [(entry.domain, entry.version) for entry in read_graph(path)[0].opset_import] == [("", 18)]


@pytest.mark.skipif(not installed(), reason="needs TensorRT")
@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_real_plans_are_built(exported, tmp_path, precision):
    model, out = exported
    plans = export_model(out / "embedder.onnx", tmp_path, tensorrt=True, precision=precision)[1::2]
    assert len(plans) == 1 + bool(model.config.views)
    for plan in plans:
        assert (plan.info.fingerprint, plan.info.precision) == (
            read_graph(out / "embedder.onnx")[1].fingerprint,
            precision,
        )
        assert plan.info.to_json().encode() in plan.path.read_bytes()


def test_the_bundled_onnx_files_compute_what_the_bundled_checkpoint_does():
    model, named = load_model("default"), fingerprint(checkpoint_path("default"))
    clips = sample_clips(model.config.preparation)
    for path, network in ((BUNDLED, model), (BUNDLED.with_name("generator.onnx"), model.generate)):
        with torch.no_grad():
            assert lowest_cosine(network(torch.tensor(clips)).numpy(), run_file(path, [clips])[0]) > 0.99999
        assert read_graph(path)[1].fingerprint == named
