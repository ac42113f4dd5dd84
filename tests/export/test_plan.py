"""Real plans, from the real TensorRT. TensorRT-RTX builds them without a GPU."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from export.onnx_file import read_graph
from export.parity import sample_clips
from export.pipeline import export_model
from export.plan import build_plan, choose_builder, find_gpu
from gait_sdk import GaitError, GaitSDK
from gait_sdk.engines.tensorrt.library import installed
from gait_sdk.model.info import BUNDLED

pytestmark = pytest.mark.skipif(not installed(), reason="needs TensorRT")


@pytest.fixture(scope="module", params=["fp32", "fp16"])
def built(request, tmp_path_factory):
    """engine.plan and generator.plan of the bundled model."""
    return export_model("default", tmp_path_factory.mktemp("plans"), tensorrt=True, precision=request.param)[1::2]


def test_plans_carry_their_metadata(built, sdk):
    assert [file.path.name for file in built] == ["engine.plan", "generator.plan"]
    for file in built:
        assert file.info.fingerprint == sdk.fingerprint
        assert file.info.to_json().encode() in file.path.read_bytes()


def test_a_damaged_plan_is_named(built, tmp_path):
    content, path = built[0].path.read_bytes(), tmp_path / "engine.plan"
    for damaged, cause in [(content[:-1], "truncated|damaged"), (b"", "not a TensorRT plan"), (b"text" * 99, "not a")]:
        path.write_bytes(damaged)
        with pytest.raises(GaitError, match=cause):
            GaitSDK(path)


def test_without_a_driver_a_plan_is_unchecked_and_opening_it_does_not_crash(built):
    if find_gpu():
        pytest.skip("needs a machine without a GPU")
    assert built[0].cosine is None
    script = "import sys, gait_sdk\ntry: gait_sdk.GaitSDK(sys.argv[1])\nexcept gait_sdk.GaitError as e: print(e)"
    done = subprocess.run([sys.executable, "-c", script, built[0].path], capture_output=True, text=True, check=True)
    assert "no NVIDIA" in done.stdout and not done.stderr


def test_a_graph_that_tensorrt_cannot_read_is_an_error():
    graph, info = read_graph(BUNDLED)
    graph.graph.node[-1].op_type = "Unheard"
    with pytest.raises(GaitError, match="could not read the embedder's graph"):
        build_plan(choose_builder(), graph, info, 4)


@pytest.mark.gpu
def test_plans_match_the_cpu_from_several_threads(built, sdk):
    clips = sample_clips(sdk.info.preparation)[::3]
    batches = [np.resize(clips, (count, *clips.shape[1:])) for count in (1, 3, 16, 17, 1300) * 2]
    with GaitSDK(built[0].path) as planned, ThreadPoolExecutor(4) as pool:
        for batch, result in zip(batches, pool.map(planned.embed, batches), strict=True):
            assert (result * sdk.embed(batch)).sum(1).min() >= 0.999
        np.testing.assert_allclose(planned.generate_views(clips[0]), sdk.generate_views(clips[0]), atol=2)


@pytest.mark.gpu
def test_a_cuda_tensor_is_embedded_where_it_lies(built, sdk):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs PyTorch with CUDA")
    clips = sample_clips(sdk.info.preparation)[::3]
    with GaitSDK(built[0].path) as planned:
        assert (planned.embed(torch.tensor(clips).cuda()) * sdk.embed(clips)).sum(1).min() >= 0.999
