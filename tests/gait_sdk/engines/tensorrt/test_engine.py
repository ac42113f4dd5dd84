"""The engine's logic, on stand-ins for CUDA and TensorRT."""

import gc
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gait_sdk import GaitError, GaitSDK
from gait_sdk.engines.tensorrt import TensorRTEngine
from gait_sdk.engines.tensorrt.library import RTX, STANDARD

CLIPS = np.random.default_rng(0).uniform(1, 500, (70, 60, 17, 3)).astype(np.float32)


def agree(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-5)


class OnGpu:
    """An array in the fake GPU's memory that, like a kernel's result, is written only when its stream gets there."""

    def __init__(self, driver, values, gpu=0):
        self.driver, self.values, self.gpu = driver, values, gpu
        self.array, self.shape, self.dtype = np.full_like(values, np.nan), values.shape, values.dtype
        driver.memory[self.array.ctypes.data] = "device", self.array.ravel("K")

    def __dlpack_device__(self):
        return 2, self.gpu

    def __dlpack__(self, stream):
        self.driver.submit(stream, lambda: np.copyto(self.array, self.values))
        return self.array.__dlpack__()


@pytest.mark.parametrize("library", [STANDARD, RTX])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=8)
@given(counts=st.lists(st.integers(0, 65), min_size=1, max_size=5), max_batch=st.sampled_from([1, 3, 16, 20]))
def test_any_sequence_of_batches_matches_the_cpu(machine, write_plan, on_cpu, library, counts, max_batch):
    driver, trt = machine(libraries=[library])
    batches = [CLIPS[place : place + count] for place, count in enumerate(counts)]
    with TensorRTEngine(write_plan(trt.__version__, max_batch)) as engine:
        results = [engine.run(batch) for batch in batches]
    for batch, result in zip(batches, results, strict=True):  # after later calls and the close: results are copies
        agree(result, on_cpu.run(batch) if len(batch) else np.empty((0, 256)))
    assert not driver.leaks() and not trt.alive


def test_large_batches_keep_two_streams_busy_and_allocate_nothing(machine, write_plan):
    driver, trt = machine()
    with TensorRTEngine(write_plan()) as engine:
        buffers = set(driver.memory)
        engine.run(CLIPS)
        engine.run(CLIPS[:1])
        assert set(driver.memory) == buffers and not driver.counts["cuMemFree"]
    assert trt.batches[:4] == [20, 20, 20, 10]
    assert driver.most_busy_streams == 2


def test_small_batches_replay_one_graph_for_each_size(machine, write_plan):
    driver, trt = machine()
    with TensorRTEngine(write_plan()) as engine:
        for count in (1, 3, 1, 4, 2, 17, 9):
            engine.run(CLIPS[:count])
    assert (driver.counts["cuGraphInstantiate"], driver.counts["cuGraphLaunch"]) == (3, 6)
    assert set(trt.batches) == {1, 4, 16, 17}


def test_rtx_captures_its_own_graphs_and_compiles_into_one_cache(machine, write_plan):
    driver, trt = machine(libraries=[RTX])
    with TensorRTEngine(write_plan(trt.__version__)) as engine:
        engine.run(CLIPS[:1])
    caches, strategies = zip(*trt.configs, strict=True)
    assert len(set(caches)) == 1 and strategies == (None, None, trt.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE)
    assert not driver.counts["cuStreamBeginCapture"]


def test_a_plan_that_cannot_be_captured_still_runs(machine, write_plan, on_cpu):
    driver, trt = machine()
    trt.capturable = False
    with TensorRTEngine(write_plan()) as engine:
        for start in range(3):
            agree(engine.run(CLIPS[start : start + 2]), on_cpu.run(CLIPS[start : start + 2]))
    assert (driver.counts["cuStreamBeginCapture"], driver.counts["cuGraphLaunch"]) == (1, 0)


def test_threads_get_their_own_results(machine, write_plan, on_cpu):
    machine()
    batches = [CLIPS[start : start + count] for start in range(8) for count in (1, 5, 45)]
    with TensorRTEngine(write_plan()) as engine, ThreadPoolExecutor(6) as pool:
        for batch, result in zip(batches, pool.map(engine.run, batches), strict=True):
            agree(result, on_cpu.run(batch))


def test_close_waits_for_a_call_in_progress(machine, write_plan, on_cpu):
    driver, trt = machine()
    engine = TensorRTEngine(write_plan())
    closer = threading.Thread(target=engine.close)

    def close_meanwhile(output):
        if closer.ident is None:
            closer.start()
        return output

    trt.distort = close_meanwhile
    agree(engine.run(CLIPS), on_cpu.run(CLIPS))
    closer.join()
    engine.close()
    assert not driver.leaks()
    with pytest.raises(GaitError, match="closed"):
        engine.run(CLIPS)


def test_a_forgotten_engine_is_released(machine, write_plan):
    driver, trt = machine()
    TensorRTEngine(write_plan()).run(CLIPS[:1])
    gc.collect()
    assert not driver.leaks() and not trt.alive


def test_a_forked_child_neither_uses_nor_frees_the_gpu(machine, write_plan, monkeypatch):
    driver, _ = machine()
    engine = TensorRTEngine(write_plan())
    calls = len(driver.calls)
    monkeypatch.setattr(os, "getpid", lambda: -1)
    with pytest.raises(GaitError, match="spawn"):
        engine.run(CLIPS)
    engine.close()
    assert len(driver.calls) == calls
    engine._device.close()


def test_the_named_gpu_is_used(machine, write_plan):
    driver, _ = machine(gpus=[(8, 9), (8, 9)])
    with TensorRTEngine(write_plan(), "cuda:1") as engine:
        engine.run(CLIPS[:1])
    assert {int(arguments[0]) for name, arguments in driver.calls if name == "cuCtxPushCurrent"} == {2}
    with pytest.raises(GaitError, match="no cuda:2"):
        TensorRTEngine(write_plan(), "cuda:2")
    with pytest.raises(GaitError, match="only on a GPU"):
        TensorRTEngine(write_plan(), "cpu")


def test_standard_tensorrt_is_preferred(machine, write_plan):
    _, standard = machine(libraries=[STANDARD, RTX])
    with TensorRTEngine(write_plan()) as engine:
        engine.run(CLIPS[:20])
    assert standard.batches == [20]


def test_the_sdk_embeds_through_a_plan(machine, write_plan, toy_sdk, walk):
    driver, _ = machine()
    walks = [walk(seconds=7.0), walk(1, seconds=1.0)]
    with GaitSDK(write_plan()) as sdk:
        assert sdk.fingerprint == toy_sdk.fingerprint
        agree(sdk.embed(walks), toy_sdk.embed(walks))
    assert not driver.leaks()


@pytest.mark.parametrize("count", [1, 70])
def test_poses_on_the_gpu_never_pass_through_the_host(machine, write_plan, on_cpu, count):
    driver, _ = machine()
    with TensorRTEngine(write_plan()) as engine:
        uploads = driver.counts["cuMemcpyHtoDAsync"]
        agree(engine.run_device(OnGpu(driver, CLIPS[:count])), on_cpu.run(CLIPS[:count]))
        assert driver.counts["cuMemcpyHtoDAsync"] == uploads


@pytest.mark.parametrize(
    ("values", "gpu", "cause"),
    [
        (CLIPS[:2], 1, "not on cuda:0"),
        (CLIPS[:2].astype(np.float16), 0, "float32"),
        (np.asfortranarray(CLIPS[:2]), 0, "contiguous"),
        (CLIPS[:2, :30], 0, r"shape \[N, 60, 17, 3\]"),
    ],
)
def test_unsuitable_gpu_arrays_are_refused(machine, write_plan, values, gpu, cause):
    driver, _ = machine()
    with TensorRTEngine(write_plan()) as engine:
        with pytest.raises(GaitError, match=cause):
            engine.run_device(OnGpu(driver, values, gpu))
        engine.run(CLIPS[:1])


@pytest.mark.parametrize("call", ["cuMemAlloc", "cuMemAllocHost", "cuStreamCreate"])
@pytest.mark.parametrize("after", [0, 1])
def test_out_of_memory_while_opening_says_what_to_do_and_leaks_nothing(machine, write_plan, call, after):
    driver, trt = machine()
    driver.fail(call, "CUDA_ERROR_OUT_OF_MEMORY", after)
    with pytest.raises(GaitError, match="smaller --max-batch") as raised:
        TensorRTEngine(write_plan())
    assert call in str(raised.value) and not driver.leaks() and not trt.alive


@pytest.mark.parametrize(
    ("call", "logged", "advice"),
    [
        ("deserialize", "Error Code 2: OutOfMemory (no further information)", "smaller --max-batch"),
        ("deserialize", "expecting compute 8.9 got compute 7.5", "another GPU"),
        ("context", "Internal Error", "execution context"),
        ("address", "must be aligned", "bind the tensor"),
    ],
)
def test_failures_that_tensorrt_only_logs_are_raised(machine, write_plan, call, logged, advice):
    driver, trt = machine()
    trt.refusals[call] = logged
    with pytest.raises(GaitError, match=advice) as raised:
        TensorRTEngine(write_plan())
    assert logged in str(raised.value) and not driver.leaks() and not trt.alive


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ({"version": "10.9.0"}, "TensorRT version or platform. Build it again"),
        ({"name": "Unnamed Network 0"}, "gait-export did not write it"),
    ],
)
def test_foreign_plans_are_refused(machine, write_plan, spoil, cause):
    driver, trt = machine()
    with pytest.raises(GaitError, match=cause):
        TensorRTEngine(write_plan(**spoil))
    assert not driver.leaks() and not trt.alive


@pytest.mark.parametrize("count", [2, 70])
@pytest.mark.parametrize("failure", ["execute", "shape", "cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync"])
def test_a_failed_call_leaves_the_engine_usable(machine, write_plan, on_cpu, failure, count):
    driver, trt = machine()
    with TensorRTEngine(write_plan()) as engine:
        if failure.startswith("cu"):
            driver.fail(failure, "CUDA_ERROR_OUT_OF_MEMORY", after=count // 30)
        else:
            trt.refusals[failure] = "refused"
        with pytest.raises(GaitError, match=r"refused|out of memory") as raised:
            engine.run(CLIPS[:count])
        assert not any(driver.streams.values())
        agree(engine.run(CLIPS[::-1][:count]), on_cpu.run(CLIPS[::-1][:count].copy()))
    assert raised.value.__traceback__ and not trt.alive  # a kept traceback does not keep the GPU's objects


def test_a_faulted_gpu_is_an_error_and_still_closes(machine, write_plan):
    driver, _ = machine()
    with TensorRTEngine(write_plan()) as engine:
        driver.fault = "CUDA_ERROR_ILLEGAL_ADDRESS"
        with pytest.raises(GaitError, match=r"restart the process.*ILLEGAL_ADDRESS"):
            engine.run(CLIPS)
    assert not driver.leaks()


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"gpus": []}, "no NVIDIA GPU is visible"),
        ({"libraries": []}, "not installed"),
        ({"version": "8.6.2"}, "too old"),
    ],
)
def test_an_unfit_machine_is_named(machine, write_plan, setup, cause):
    machine(**setup)
    with pytest.raises(GaitError, match=cause):
        TensorRTEngine(write_plan())


@pytest.mark.parametrize("library", [STANDARD, RTX])
def test_a_driver_for_an_older_cuda_never_reaches_tensorrt(machine, write_plan, monkeypatch, library):
    driver, trt = machine(libraries=[library], cuda=12060)
    name, plan = library.replace("_", "-"), write_plan(trt.__version__)
    monkeypatch.setattr("gait_sdk.engines.tensorrt.library.installed_packages", lambda: [f"{name}-cu12-libs"])
    TensorRTEngine(plan).close()
    monkeypatch.setattr("gait_sdk.engines.tensorrt.library.installed_packages", lambda: [f"{name}-cu13-libs"])
    monkeypatch.setattr(trt, "Runtime", pytest.fail)
    with pytest.raises(GaitError, match=f"install {name}-cu12"):
        TensorRTEngine(plan)
    assert not driver.leaks()


def test_a_tensor_that_the_plan_cannot_read_in_place_goes_through_the_host(machine, write_plan, toy_sdk, walk):
    import torch

    class OnAnotherGpu(torch.Tensor):
        def __dlpack_device__(self):
            return 2, 1

    machine()
    clips = np.stack([walk(person, seconds=2.0) for person in range(2)])
    with GaitSDK(write_plan()) as sdk:
        agree(sdk.embed(OnAnotherGpu(clips)), toy_sdk.embed(clips))
