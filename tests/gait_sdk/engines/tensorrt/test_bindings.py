"""The stand-ins, and so the calls that the engine makes on them, against NVIDIA's real Python bindings."""

import ctypes.util

import numpy as np
import pytest

from gait_sdk.engines.tensorrt import TensorRTEngine
from gait_sdk.engines.tensorrt.cuda import Driver
from gait_sdk.engines.tensorrt.library import choose_library, installed
from tests.fake_gpu import tensorrt as fake

CLASSES = "Runtime ICudaEngine IExecutionContext OnnxParser Builder IBuilderConfig IOptimizationProfile IRuntimeConfig"
RTX_ONLY = {"num_compute_capabilities", "set_compute_capability", "cuda_graph_strategy"}


@pytest.mark.skipif(bool(ctypes.util.find_library("cuda")), reason="made-up addresses must not reach a real driver")
def test_the_real_cuda_bindings_accept_every_calls_arguments(machine, write_plan):
    """They convert the arguments first, which raises TypeError, and only then find that the driver is missing."""
    real = pytest.importorskip("cuda.bindings.driver")
    driver, _ = machine()
    Driver().gpus(), Driver().version()
    with TensorRTEngine(write_plan()) as engine:
        engine.run(np.ones((1, 60, 17, 3), np.float32))
        with engine._turn():
            lane = engine._lanes[0]
            lane.start_from_device(lane._input, 1)
            lane.wait()
    calls = dict(driver.calls)
    assert {f"_{name}" for name in calls} == {name for name in vars(type(driver)) if name.startswith("_cu")}
    for name, arguments in calls.items():
        with pytest.raises(RuntimeError, match=r"(?i)driver|libcuda"):
            getattr(real, name)(*arguments)


@pytest.mark.skipif(not installed(), reason="needs TensorRT")
def test_the_fake_tensorrt_invents_no_names():
    library = choose_library()
    for name in CLASSES.split()[: None if library.is_rtx else -1]:
        members = {member for member in vars(getattr(fake, name)) if not member.startswith("_")}
        assert members - set(dir(getattr(library.trt, name))) <= (set() if library.is_rtx else RTX_ONLY)
    for kind in (fake.TensorIOMode, fake.Allocation):
        assert set(kind.__members__) <= set(getattr(library.trt, kind.__name__).__members__)
    assert {s.name: int(s) for s in fake.Severity} == {
        name: int(value) for name, value in library.trt.ILogger.Severity.__members__.items()
    }
    assert library.trt.IExecutionContext.__weakrefoffset__  # `Plan` hands out weak proxies
