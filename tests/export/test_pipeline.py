"""`gait-export` from ONNX files, which needs no PyTorch."""

import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest

from export import pipeline
from export.onnx_file import read_graph, serialize, set_calibration, set_info
from export.parity import lowest_cosine
from export.pipeline import export_model
from gait_sdk import GaitError, GaitSDK
from gait_sdk.engines.tensorrt.library import RTX, STANDARD
from gait_sdk.model.info import BUNDLED


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    for name in ("embedder.onnx", "generator.onnx"):
        shutil.copy(BUNDLED.with_name(name), tmp_path / "source")
    return tmp_path / "source" / "embedder.onnx"


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_the_bundled_model_exports_as_itself(gait_export, tmp_path, sdk, walk, precision):
    out = tmp_path / "new" / "folder"
    result = gait_export("default", "--out", out, "--precision", precision)
    assert result.exit_code == 0 and result.stdout.count("cosine") == 2 and sdk.fingerprint in result.stdout
    assert set(contents(out)) == {"embedder.onnx", "generator.onnx"}
    with GaitSDK(out / "embedder.onnx") as exported:
        assert exported.info == replace(sdk.info, precision=precision)
        assert exported.embed(walk()) @ sdk.embed(walk()) > 0.999
        np.testing.assert_allclose(exported.generate_views(walk()), sdk.generate_views(walk()), atol=2)


def test_onnx_files_export_without_torch(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from export.cli import main; main()"
    command = [sys.executable, "-c", script, "--out", tmp_path / "out"]
    subprocess.run([*command, "default", "--precision", "fp16"], check=True)
    (tmp_path / "model.safetensors").touch()
    refused = subprocess.run([*command, tmp_path / "model.safetensors"], capture_output=True, text=True)
    assert refused.returncode == 2 and "`train` extra" in refused.stderr


def test_nothing_is_replaced_when_the_last_file_fails_its_check(source, tmp_path, monkeypatch):
    out = tmp_path / "out"
    export_model(source, out)
    before, to_half = contents(out), pipeline.to_half

    def spoil_generator(model):
        model = to_half(model)
        if model.graph.output[0].name == "views":
            next(node for node in model.graph.node if "views" in node.output).output[0] = "right"
            model.graph.node.append(onnx.helper.make_node("Neg", ["right"], ["views"]))
        return model

    monkeypatch.setattr(pipeline, "to_half", spoil_generator)
    with pytest.raises(GaitError, match=r"generator\.onnx disagrees"):
        export_model(source, out, precision="fp16")
    assert contents(out) == before


def test_parity_sees_wrong_skeletons_far_from_the_origin_and_nan():
    expected, other = 5000 + 50 * np.random.default_rng(0).normal(size=(2, 3, 4, 60, 17, 2))
    assert lowest_cosine(expected, expected + 0.01) > 0.9999
    assert lowest_cosine(expected, other) < 0.5
    assert lowest_cosine(np.ones((2, 8)), np.full((2, 8), np.nan)) == -1


def test_the_source_is_never_overwritten(gait_export, source, machine):
    before = contents(source.parent)
    result = gait_export(source, "--out", source.parent, "--precision", "fp16")
    assert result.exit_code == 2 and "another folder" in result.stderr
    machine()
    assert gait_export(source, "--out", source.parent, "--precision", "fp16", "--format", "tensorrt").exit_code == 0
    after = contents(source.parent)
    assert after.items() > before.items() and {"engine.plan", "generator.plan"} < set(after)


def test_fp16_is_not_passed_off_as_fp32(source, tmp_path):
    half = export_model(source, tmp_path / "half", precision="fp16")[0].path
    assert export_model(half, tmp_path / "again")[0].info.precision == "fp16"
    with pytest.raises(GaitError, match="already rounded"):
        export_model(half, tmp_path / "full", precision="fp32")


def test_a_missing_generator_and_a_stale_plan_are_mentioned(gait_export, source, tmp_path):
    source.with_name("generator.onnx").unlink()
    (tmp_path / "engine.plan").touch()
    result = gait_export(source, "--out", tmp_path)
    assert result.exit_code == 0 and "only the embedder" in result.stderr and "earlier export" in result.stderr


def test_another_models_generator_is_refused(source, tmp_path):
    graph, info = read_graph(source.with_name("generator.onnx"))
    set_info(graph, replace(info, fingerprint="another"))
    source.with_name("generator.onnx").write_bytes(serialize(graph))
    with pytest.raises(GaitError, match="is not the generator of"):
        export_model(source, tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.onnx", lambda good: b"", "no gait metadata"),
        ("a.ONNX", lambda good: good[: len(good) // 2], "damaged"),
        ("a.onnx", lambda good: good[:-50_000] + b"flip" + good[-49_996:], "checksum"),
        ("a.onnx", lambda good: BUNDLED.with_name("generator.onnx").read_bytes(), "is a generator"),
        ("a.plan", lambda good: good, "cannot be converted"),
        ("absent.onnx", None, "there is no"),
    ],
)
def test_a_bad_source_is_named_and_nothing_is_made(gait_export, tmp_path, name, spoil, cause):
    if spoil:
        (tmp_path / name).write_bytes(spoil(BUNDLED.read_bytes()))
    result = gait_export(tmp_path / name, "--out", tmp_path / "out")
    assert result.exit_code == 2 and name in result.stderr and cause in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_in_a_files_place_stops_everything(tmp_path):
    (tmp_path / "generator.onnx").mkdir()
    with pytest.raises(GaitError, match="is a folder"):
        export_model("default", tmp_path)
    assert set(contents(tmp_path)) == {"generator.onnx"}


def test_calibration_is_rewritten_alone(source, sdk, walk):
    set_calibration(source, {"threshold": 0.5})
    with GaitSDK(source) as rewritten:
        assert rewritten.info == replace(sdk.info, calibration={"threshold": 0.5})
        np.testing.assert_array_equal(rewritten.embed(walk()), sdk.embed(walk()))
    before = source.read_bytes()
    with pytest.raises(GaitError, match="characters"):
        set_calibration(source, {"table": list(range(2000))})
    assert source.read_bytes() == before and before.count(b"sha256:") == 1


@pytest.mark.parametrize("library", [STANDARD, RTX])
def test_plans_are_checked_where_there_is_a_gpu(machine, tmp_path, sdk, walk, library):
    driver, _ = machine(libraries=[library])
    files = export_model("default", tmp_path, tensorrt=True, max_batch=4)
    assert len(files) == 4 and all(file.cosine > 0.999 for file in files)
    with GaitSDK(tmp_path / "engine.plan") as planned:
        assert planned.info == sdk.info
        np.testing.assert_allclose(planned.generate_views(walk()), sdk.generate_views(walk()), atol=0.1)
    assert not driver.leaks()


def test_a_plan_that_computes_something_else_is_not_written(machine, tmp_path):
    _, trt = machine()
    trt.distort = lambda output: output + 0.01
    with pytest.raises(GaitError, match=r"engine\.plan disagrees"):
        export_model("default", tmp_path, tensorrt=True, max_batch=4)
    assert not contents(tmp_path)


def test_a_failed_build_is_an_error(machine, tmp_path):
    _, trt = machine()
    trt.refusals["build"] = "Could not find any implementation"
    with pytest.raises(GaitError, match="could not build the embedder's plan\n  Could not find"):
        export_model("default", tmp_path, tensorrt=True)
    assert not contents(tmp_path)


def test_an_rtx_plan_for_other_gpus_is_kept_unchecked(machine, tmp_path):
    _, trt = machine(gpus=[(9, 0)], libraries=[RTX])
    trt.refusals["deserialize"] = "unsupported compute capability"
    plan = export_model("default", tmp_path, tensorrt=True, max_batch=4)[1]
    assert plan.cosine is None and "needs standard TensorRT" in plan.detail


@pytest.mark.parametrize(("libraries", "cause"), [([], "not installed"), ([STANDARD], "builds on the GPU")])
def test_a_machine_that_cannot_build_says_so(machine, gait_export, tmp_path, libraries, cause):
    machine(gpus=[], libraries=libraries)
    result = gait_export("default", "--out", tmp_path / "out", "--format", "tensorrt")
    assert result.exit_code == 2 and cause in result.stderr and not (tmp_path / "out").exists()


def test_without_a_gpu_rtx_builds_even_beside_standard_tensorrt(machine, gait_export, tmp_path):
    machine(gpus=[], libraries=[STANDARD, RTX])
    report = gait_export("default", "--out", tmp_path, "--format", "tensorrt").stdout
    assert report.count("unchecked: no GPU to run it on; built by TensorRT-RTX") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="modes mean little on Windows")
def test_the_exports_of_a_private_model_are_private(source, tmp_path):
    usual = (tmp_path / "source/generator.onnx").stat().st_mode
    source.chmod(0o600)
    assert usual & 0o040 and {file.path.stat().st_mode & 0o777 for file in export_model(source, tmp_path)} == {0o600}
