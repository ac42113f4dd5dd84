"""The `machine` fixture, which swaps the NVIDIA libraries for stand-ins. It tests our logic, not any GPU."""

import sys

import pytest

from gait_sdk.engines.tensorrt.library import RTX, STANDARD, load_library
from tests.fake_gpu.tensorrt import FakeTensorRT


@pytest.fixture
def machine(monkeypatch):
    """Call it with the GPUs' compute capabilities and the installed modules. Returns (driver, the first module)."""
    pytest.importorskip("cuda.bindings.driver")
    from tests.fake_gpu.driver import FakeDriver

    modules = []

    def install(gpus=((8, 9),), libraries=(STANDARD,), version=None, cuda=13000):
        driver = FakeDriver(gpus, cuda)
        # Not through sys.modules, where PyTorch would find it.
        monkeypatch.setattr("gait_sdk.engines.tensorrt.cuda.import_module", lambda name: driver)
        fakes = {name: FakeTensorRT(driver, name == RTX, version) for name in libraries}
        for name in (STANDARD, RTX):
            monkeypatch.setitem(sys.modules, name, fakes.get(name))  # None: not installed
        modules.extend(fakes.values())
        load_library.cache_clear()
        return driver, next(iter(fakes.values()), None)

    yield install
    load_library.cache_clear()
    assert not [fault for module in modules for fault in module.misuse]
