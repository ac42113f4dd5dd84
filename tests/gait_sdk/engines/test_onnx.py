import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from gait_sdk import GaitError, GaitSDK
from gait_sdk.engines import open_engine
from gait_sdk.engines.onnx_session import CUDA, import_onnxruntime, open_session


@pytest.mark.parametrize("count", [0, 1, 9, 70])
def test_chunks_and_threads_keep_the_order(toy_model, count):
    clips = np.random.default_rng(0).random((count, 60, 17, 3), np.float32)
    views = open_engine(toy_model.with_stem("generator"), threads=3).run(clips)
    np.testing.assert_array_equal(views[:, 0], clips[..., :2])


def test_a_failure_on_any_thread_is_a_gait_error(toy_model):
    with pytest.raises(GaitError, match="failed to run"):
        open_engine(toy_model, threads=3).run(np.zeros((70, 5, 17, 3), np.float32))


DAMAGE = {
    "empty": lambda model: b"",
    "text": lambda model: b"version https://git-lfs",
    "truncated": lambda model: model[: len(model) // 2],
    "weights overwritten": lambda model: model[:9000] + b"A" * 64 + model[9064:],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named(toy_model, tmp_path, damage, capfd):
    (tmp_path / "bad.onnx").write_bytes(damage(toy_model.read_bytes()))
    with pytest.raises(GaitError, match=r"bad\.onnx is damaged"):
        GaitSDK(tmp_path / "bad.onnx")
    assert capfd.readouterr() == ("", "")


def test_a_file_edited_with_onnx_tools_still_opens(toy_model, tmp_path):
    model = onnx.load(toy_model)
    model.producer_name = "an optimiser"
    onnx.save(model, tmp_path / "edited.onnx")
    assert GaitSDK(tmp_path / "edited.onnx").fingerprint == "toy-0"


def test_a_foreign_model_is_refused(toy_model, tmp_path):
    model = onnx.load(toy_model)
    model.ClearField("metadata_props")
    onnx.save(model, tmp_path / "foreign.onnx")
    with pytest.raises(GaitError, match="no gait metadata"):
        GaitSDK(tmp_path / "foreign.onnx")


def test_a_model_cannot_read_other_files(toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load(toy_model), "split.onnx", save_as_external_data=True, location="weights.bin")
    with pytest.raises(GaitError, match="single-file"):
        GaitSDK("split.onnx")


def test_a_wrong_path_is_named(toy_model, tmp_path):
    for path, cause in [
        (tmp_path / "none.onnx", "does not exist"),
        (tmp_path, "not a file"),
        (toy_model.with_stem("generator"), "is a generator"),
        (5, "must be the path"),
    ]:
        with pytest.raises(GaitError, match=cause):
            GaitSDK(path)


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", 0, ""])
def test_an_unknown_device_is_refused(toy_model, device):
    with pytest.raises(GaitError, match="device must be"):
        GaitSDK(toy_model, device)


def test_a_plan_never_runs_on_the_cpu(toy_model, tmp_path):
    with pytest.raises(GaitError, match="only on a GPU"):
        GaitSDK(shutil.copy(toy_model, tmp_path / "engine.plan"), "cpu")


def test_cuda_without_its_provider_says_what_to_install(toy_model, monkeypatch):
    monkeypatch.setattr(import_onnxruntime(), "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(GaitError, match="onnxruntime-gpu"):
        GaitSDK(toy_model, "cuda")


def test_a_silent_fall_back_to_the_cpu_is_an_error(toy_model, monkeypatch):
    ort, asked = import_onnxruntime(), []
    real = ort.InferenceSession

    def falls_back(model, options, providers, **others):
        asked.extend(providers)
        return real(model, options, providers=["CPUExecutionProvider"], **others)

    monkeypatch.setattr(ort, "get_available_providers", lambda: [CUDA, "CPUExecutionProvider"])
    monkeypatch.setattr(ort, "preload_dlls", lambda: None)
    monkeypatch.setattr(ort, "InferenceSession", falls_back)
    with pytest.raises(GaitError, match="cannot use the GPU cuda:1"):
        GaitSDK(toy_model, "cuda:1")
    assert [(name, options["device_id"], options["use_tf32"]) for name, options in asked] == [(CUDA, 1, 0)]


def test_a_release_that_ignores_the_fallback_argument_does_not_fall_back(toy_model, monkeypatch):
    ort = import_onnxruntime()
    real = ort.InferenceSession
    monkeypatch.setattr(ort, "InferenceSession", lambda *args, enable_fallback, **others: real(*args, **others))
    assert not open_session(toy_model, None)._enable_fallback


@pytest.mark.parametrize(
    ("processor", "online", "version", "refused"),
    [
        ("aarch64", "0-3", "1.23.2", True),
        ("aarch64", "0-5", "1.23.2", False),
        ("aarch64", "0-3", "1.27.0", False),
        ("x86_64", "0-3", "1.23.2", False),
    ],
)
def test_offline_cores_on_arm_are_found_before_an_old_release_loads(
    toy_model, tmp_path, monkeypatch, processor, online, version, refused
):
    (tmp_path / "present").write_text("0-5\n")
    (tmp_path / "online").write_text(f"{online}\n")
    monkeypatch.setattr("gait_sdk.engines.onnx_session.CPU_LISTS", tmp_path)
    monkeypatch.setattr("platform.machine", lambda: processor)
    monkeypatch.setattr("gait_sdk.engines.packages.installed_packages", lambda: {"onnxruntime-gpu": version})
    if refused:
        monkeypatch.setitem(sys.modules, "onnxruntime", None)  # importing it would give another error
        with pytest.raises(GaitError, match=r"of cores 0-5 only 0-3 are online.*nvpmodel"):
            GaitSDK(toy_model)
    else:
        assert GaitSDK(toy_model).fingerprint == "toy-0"


@pytest.mark.gpu
def test_cuda_agrees_with_the_cpu(sdk, walk):
    if CUDA not in import_onnxruntime().get_available_providers():
        pytest.skip("needs onnxruntime-gpu")
    assert GaitSDK(device="cuda").embed(walk()) @ sdk.embed(walk()) >= 0.999


def test_telemetry_is_off_before_onnx_runtime_loads_and_torch_never_does(toy_model):
    script = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "0"
at_import = []
sys.addaudithook(lambda event, args: event == "import" and args[0] == "onnxruntime"
                 and at_import.append(os.environ["ORT_DISABLE_TELEMETRY"]))
from gait_sdk import GaitSDK
GaitSDK(sys.argv[1])
print(at_import, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, toy_model], text=True) == "['1'] False\n"
