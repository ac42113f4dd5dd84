"""A stand-in for `cuda.bindings.driver`, with its real enums and handle types, and host memory for a GPU.

It is as unforgiving as CUDA allows: queued work runs only when its stream is synchronised, new memory holds NaN,
and touching freed memory, or working without a current context, fails the test.
"""

import ctypes
import itertools
import threading
from collections import Counter

import numpy as np
from cuda.bindings import driver as real

NEED_NO_CONTEXT = ("cuInit", "cuDevice", "cuDriver", "cuCtxPush")


class Refusal(Exception):
    """Becomes the call's status."""


class FakeDriver:
    def __init__(self, gpus=((8, 9),), version=13000):
        self.gpus, self.version = gpus, version
        self.calls, self.failures, self.counts = [], {}, Counter()
        self.memory, self.streams, self.graphs, self.capturing = {}, {}, {}, {}
        self.retained, self.most_busy_streams, self.fault = 0, 0, None
        self._thread, self._handles = threading.local(), itertools.count(0x1000)

    def __getattr__(self, name):
        if not name.startswith("cu"):
            return getattr(real, name)
        work = getattr(self, f"_{name}")

        def call(*arguments):
            self.calls.append((name, arguments))
            self.counts[name] += 1
            assert name.startswith(NEED_NO_CONTEXT) or self.contexts, f"{name} without a current context"
            returns = not name.endswith(("Destroy", "Free", "FreeHost", "Async", "Synchronize", "Launch", "Init"))
            try:
                if (name, self.counts[name]) in self.failures:
                    raise Refusal(self.failures[name, self.counts[name]])
                status, result = real.CUresult.CUDA_SUCCESS, work(*arguments)
            except Refusal as refusal:
                status, result = getattr(real.CUresult, str(refusal)), None
            return (status, result) if returns else (status,)

        return call

    def fail(self, name, status, after=0):
        self.failures[name, self.counts[name] + after + 1] = status

    def leaks(self):
        held = {"memory": self.memory, "streams": self.streams, "graphs": self.graphs, "contexts": self.retained}
        return [kind for kind, left in held.items() if left] + ["current context"] * len(self.contexts)

    @property
    def contexts(self):
        return vars(self._thread).setdefault("stack", [])

    def view(self, address, size, kind):
        """`size` bytes at `address` as float32, which must lie inside one live allocation of that kind."""
        for start, (its_kind, block) in list(self.memory.items()):
            if its_kind == kind and start <= address and address + size <= start + block.nbytes:
                return block[(address - start) // 4 :][: size // 4]
        raise AssertionError(f"{size} bytes at {address:#x} are not allocated {kind} memory")

    def submit(self, stream, work):
        (self.capturing if int(stream) in self.capturing else self.streams)[int(stream)].append(work)
        self.most_busy_streams = max(self.most_busy_streams, sum(map(bool, list(self.streams.values()))))

    def _allocate(self, kind, size):
        block = np.full(-(-size // 4), np.nan, np.float32)
        self.memory[block.ctypes.data] = kind, block
        return block.ctypes.data

    def _free(self, kind, address):
        assert self.fault or not any(self.streams.values()), "memory freed while work is queued"
        assert self.memory.pop(int(address))[0] == kind

    def _copy(self, target, target_kind, source, source_kind, size, stream):
        def copy():
            self.view(target, size, target_kind), self.view(source, size, source_kind)
            ctypes.memmove(target, source, size)

        self.submit(stream, copy)

    def _cuInit(self, flags):
        if not self.gpus:
            raise Refusal("CUDA_ERROR_NO_DEVICE")

    def _cuDriverGetVersion(self):
        return self.version

    def _cuDeviceGetCount(self):
        return len(self.gpus)

    def _cuDeviceGet(self, ordinal):
        return real.CUdevice(ordinal)

    def _cuDeviceGetName(self, length, device):
        return b"Fake GPU\0".ljust(length, b" ")

    def _cuDeviceGetAttribute(self, attribute, device):
        return self.gpus[int(device)][["MAJOR", "MINOR"].index(attribute.name[-5:])]

    def _cuDeviceTotalMem(self, device):
        return 8 << 30

    def _cuDevicePrimaryCtxRetain(self, device):
        self.retained += 1
        return real.CUcontext(int(device) + 1)

    def _cuDevicePrimaryCtxRelease(self, device):
        self.retained -= 1

    def _cuCtxPushCurrent(self, context):
        self.contexts.append(int(context))

    def _cuCtxPopCurrent(self):
        return real.CUcontext(self.contexts.pop())

    def _cuMemAlloc(self, size):
        assert size > 0
        return real.CUdeviceptr(self._allocate("device", size))

    def _cuMemAllocHost(self, size):
        return self._allocate("pinned", size)

    def _cuMemFree(self, address):
        self._free("device", address)

    def _cuMemFreeHost(self, address):
        self._free("pinned", address)

    def _cuMemcpyHtoDAsync(self, target, source, size, stream):
        self._copy(target, "device", source, "pinned", size, stream)

    def _cuMemcpyDtoHAsync(self, target, source, size, stream):
        self._copy(target, "pinned", source, "device", size, stream)

    def _cuMemcpyDtoDAsync(self, target, source, size, stream):
        self._copy(target, "device", source, "device", size, stream)

    def _cuStreamCreate(self, flags):
        handle = next(self._handles)
        self.streams[handle] = []
        return real.CUstream(handle)

    def _cuStreamDestroy(self, stream):
        del self.streams[int(stream)]

    def _cuStreamSynchronize(self, stream):
        assert int(stream) not in self.capturing, "synchronised during a capture"
        queue = self.streams[int(stream)]
        while queue:
            queue.pop(0)()
        if self.fault:  # as after a kernel's illegal access, which spoils the context for good
            raise Refusal(self.fault)

    def _cuStreamBeginCapture(self, stream, mode):
        self.capturing[int(stream)] = []

    def _cuStreamEndCapture(self, stream):
        work = self.capturing.pop(int(stream))
        if None in work:
            raise Refusal("CUDA_ERROR_STREAM_CAPTURE_INVALIDATED")
        return real.CUgraph(self._keep(work))

    def _cuGraphInstantiate(self, graph, flags):
        return real.CUgraphExec(self._keep(self.graphs[int(graph)]))

    def _keep(self, work):
        handle = next(self._handles)
        self.graphs[handle] = work
        return handle

    def _cuGraphLaunch(self, graph, stream):
        for work in self.graphs[int(graph)]:
            self.submit(stream, work)

    def _cuGraphDestroy(self, graph):
        del self.graphs[int(graph)]

    _cuGraphExecDestroy = _cuGraphDestroy
