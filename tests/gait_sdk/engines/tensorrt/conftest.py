import pytest

from gait_sdk.engines import open_engine
from tests.fake_gpu.machine import machine  # noqa: F401
from tests.fake_gpu.tensorrt import pack_plan


@pytest.fixture(scope="session")
def on_cpu(toy_model):
    return open_engine(toy_model, threads=1)


@pytest.fixture
def write_plan(toy_model, on_cpu, tmp_path):
    """Writes the toy embedder as a plan for the fake TensorRT."""

    def write(version="10.3.0", max_batch=20, name=None):
        path = tmp_path / "engine.plan"
        path.write_bytes(pack_plan(toy_model.read_bytes(), name or on_cpu.info.to_json(), max_batch, version))
        return path

    return write
