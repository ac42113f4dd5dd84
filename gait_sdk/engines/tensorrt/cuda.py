"""The CUDA driver, with statuses turned into errors.

The driver API needs nothing but the driver itself, so the same code serves CUDA 12 and 13.
"""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from math import prod
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError

OUT_OF_MEMORY = "the GPU is out of memory. Free some, or export the plan again with a smaller --max-batch"
_NO_DRIVER = "no NVIDIA driver was found: install it (a container needs `--gpus all`), or use the ONNX model on the CPU"
_OLD_DRIVER = "the NVIDIA driver does not match the installed CUDA libraries. Update it, and restart the machine"
_ADVICE = {
    "CUDA_ERROR_OUT_OF_MEMORY": OUT_OF_MEMORY,
    "CUDA_ERROR_NO_DEVICE": "no NVIDIA GPU is visible. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES",
    "CUDA_ERROR_NOT_INITIALIZED": "CUDA does not survive a fork. Start worker processes with the 'spawn' method",
    "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": _OLD_DRIVER,
    "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE": _OLD_DRIVER,
}


@dataclass(frozen=True)
class Gpu:
    index: int
    name: str
    capability: tuple[int, int]
    memory: int  # bytes


class Driver:
    """An initialised driver. Make one before calling TensorRT's runtime, which can crash the process without it."""

    def __init__(self) -> None:
        try:
            self.api: Any = import_module("cuda.bindings.driver")
        except ImportError as error:
            raise GaitError(
                f"cuda-bindings does not load ({error}): install this package with its `tensorrt` "
                "or `tensorrt-rtx` extra"
            ) from error
        self.call("cuInit", 0)

    def call(self, function: str, *arguments: Any) -> Any:
        """Call a driver function, and return its one result if it has any."""
        try:
            status, *results = getattr(self.api, function)(*arguments)
        except RuntimeError as error:  # the bindings raise when they cannot find the library, or a function in it
            raise GaitError(_NO_DRIVER if function == "cuInit" else f"{_OLD_DRIVER} ({error})") from error
        if status != self.api.CUresult.CUDA_SUCCESS:
            advice = _ADVICE.get(status.name, "CUDA failed. Run `gait doctor`, and restart the process")
            raise GaitError(f"{advice} ({function}: {status.name})")
        return results[0] if results else None

    def version(self) -> tuple[int, int]:
        """The newest CUDA release that the driver supports."""
        major, rest = divmod(self.call("cuDriverGetVersion"), 1000)
        return major, rest // 10

    def gpus(self) -> list[Gpu]:
        return [self._describe(index) for index in range(self.call("cuDeviceGetCount"))]

    def _describe(self, index: int) -> Gpu:
        handle, kinds = self.call("cuDeviceGet", index), self.api.CUdevice_attribute
        major = self.call("cuDeviceGetAttribute", kinds.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle)
        minor = self.call("cuDeviceGetAttribute", kinds.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle)
        name = self.call("cuDeviceGetName", 256, handle).partition(b"\0")[0].decode(errors="replace")
        return Gpu(index, name, (major, minor), self.call("cuDeviceTotalMem", handle))


class Device:
    """One GPU's primary context, which PyTorch and CuPy use too, and the owner of everything allocated on it."""

    def __init__(self, index: int) -> None:
        driver = Driver()
        self.index, self.api, self.call = index, driver.api, driver.call
        count = self.call("cuDeviceGetCount")
        if index >= count:
            raise GaitError(f"there is no cuda:{index}: {count} GPU(s) are visible, and `gait doctor` lists them")
        self._handle = self.call("cuDeviceGet", index)
        self._context = self.call("cuDevicePrimaryCtxRetain", self._handle)
        self.owned = ExitStack()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Work on this GPU in this thread, and leave the caller's own choice of GPU as it was."""
        self.call("cuCtxPushCurrent", self._context)
        try:
            yield
        finally:
            self.api.cuCtxPopCurrent()

    def own(self, handle: Any, release: str) -> Any:
        # The status of a release is dropped: after a fault every call fails, and the rest must still be freed.
        self.owned.callback(getattr(self.api, release), handle)
        return handle

    def stream(self) -> Any:
        flags = self.api.CUstream_flags.CU_STREAM_NON_BLOCKING.value
        return self.own(self.call("cuStreamCreate", flags), "cuStreamDestroy")

    def allocate(self, size: int) -> int:
        return int(self.own(self.call("cuMemAlloc", max(size, 1)), "cuMemFree"))

    def pinned(self, shape: tuple[int, ...]) -> np.ndarray:
        """Page-locked float32 zeros. The array must not be touched after `close`."""
        address = self.own(self.call("cuMemAllocHost", 4 * prod(shape)), "cuMemFreeHost")
        array = np.ctypeslib.as_array(ctypes.cast(int(address), ctypes.POINTER(ctypes.c_float)), shape)
        array.fill(0)
        return array

    def close(self) -> None:
        """Release everything, newest first."""
        pushed = self.api.cuCtxPushCurrent(self._context)[0] == self.api.CUresult.CUDA_SUCCESS
        self.owned.close()
        if pushed:
            self.api.cuCtxPopCurrent()
        self.api.cuDevicePrimaryCtxRelease(self._handle)
