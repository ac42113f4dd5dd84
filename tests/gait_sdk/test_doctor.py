import json
import sys

import pytest
from click.testing import CliRunner

from gait_sdk import doctor
from gait_sdk.cli import main
from gait_sdk.engines.tensorrt.library import RTX, STANDARD
from tests.fake_gpu.machine import machine  # noqa: F401


@pytest.fixture
def examine(toy_model, monkeypatch):
    """The findings by subject, on a machine with these packages."""

    def run(*packages):
        monkeypatch.setattr(doctor, "installed_packages", lambda: dict.fromkeys(packages, "1.0"))
        return {finding.subject: finding for finding in doctor.examine(str(toy_model))}

    return run


def problems(findings):
    return {subject: finding.detail for subject, finding in findings.items() if finding.state == "problem"}


def test_a_plain_install_is_healthy(examine, monkeypatch):
    for module in (STANDARD, RTX, "cuda.bindings.driver"):
        monkeypatch.setitem(sys.modules, module, None)
    findings = examine("onnxruntime")
    assert not problems(findings)
    assert "ONNX Runtime on cpu" in findings["Model"].detail
    assert [findings[subject].state for subject in ("GPU", "TensorRT", "torch")] == ["absent"] * 3


def test_two_onnx_runtimes_are_spotted(examine):
    detail = problems(examine("onnxruntime", "onnxruntime-gpu"))["ONNX Runtime"]
    assert "pip uninstall -y onnxruntime onnxruntime-gpu" in detail


def test_a_half_removed_onnx_runtime_is_spotted(examine, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip uninstall" in problems(examine("onnxruntime"))["ONNX Runtime"]


def test_a_working_gpu_is_described(examine, machine):  # noqa: F811
    machine(libraries=[STANDARD, RTX])
    findings = examine("onnxruntime", "tensorrt-cu13")
    assert not problems(findings)
    assert findings["GPU cuda:0"].detail == "Fake GPU, compute capability 8.9, 8 GB"
    assert findings["TensorRT"].detail.startswith("TensorRT 10.3.0 builds and runs")


@pytest.mark.parametrize(
    ("setup", "subject", "advice"),
    [
        ({"gpus": []}, "GPU", "no NVIDIA GPU is visible"),
        ({"cuda": 12060}, "NVIDIA driver", "install tensorrt-cu12"),
        ({"gpus": [(9, 0)], "libraries": [RTX]}, "TensorRT", "install `tensorrt`"),
        ({"version": "8.6.2"}, "TensorRT", "too old"),
    ],
)
def test_a_gpu_problem_comes_with_its_cure(examine, machine, setup, subject, advice):  # noqa: F811
    machine(**setup)
    found = problems(examine("onnxruntime", "tensorrt-cu13"))
    assert list(found) == [subject] and advice in found[subject]


def test_the_command_fails_on_a_damaged_model(tmp_path):
    model = tmp_path / "bad\x1b[2J.onnx"
    model.write_bytes(b"not a model")
    result = CliRunner().invoke(main, ["doctor", "--model", str(model)], color=True)
    assert result.exit_code == 1 and "damaged" in result.output and "\x1b[2J" not in result.output


def test_the_command_reports_on_the_bundled_model(sdk):
    findings = json.loads(CliRunner().invoke(main, ["doctor", "--json"]).stdout)
    (model,) = (finding for finding in findings if finding["subject"] == "Model")
    assert model["state"] == "ok" and sdk.fingerprint in model["detail"]
