"""A lane carries one chunk at a time: host → GPU → network → host, on a stream and buffers of its own."""

from math import prod
from typing import Any

import numpy as np

from gait_sdk.engines.tensorrt.cuda import Device
from gait_sdk.engines.tensorrt.plan import Plan

# Launching the kernels one by one takes longer than running them for batches this small. A CUDA graph launches
# them all at once, but only for one shape, so a small batch is rounded up to the next of these sizes.
GRAPH_BATCHES = (1, 4, 16)


class Lane:
    def __init__(self, device: Device, plan: Plan, graphs: bool) -> None:
        self._device, self._plan = device, plan
        self.stream = device.stream()
        self.clip_bytes, self._result_bytes = 4 * prod(plan.clip_shape), 4 * prod(plan.result_shape)
        self._host_in = device.pinned((plan.max_batch, *plan.clip_shape))
        self._host_out = device.pinned((plan.max_batch, *plan.result_shape))
        self._host_in_address, self._host_out_address = self._host_in.ctypes.data, self._host_out.ctypes.data
        self._input = device.allocate(self._host_in.nbytes)
        self._output = device.allocate(self._host_out.nbytes)
        self._scratch = device.allocate(plan.scratch_bytes)
        self._context = self._new_context(graphs=False)
        self._graph_sizes = [size for size in GRAPH_BATCHES if graphs and size <= plan.max_batch]
        self._graphs: dict[int, tuple[Any, Any]] = {}  # by batch size: a context, and its captured graph or None
        # The rows that round a batch up are computed and dropped; this keeps them from being uninitialised memory.
        device.call("cuMemcpyHtoDAsync", self._input, self._host_in_address, self._host_in.nbytes, self.stream)
        self.wait()

    def start_from_host(self, clips: np.ndarray) -> None:
        count = len(clips)
        self._host_in[:count] = clips
        self._device.call("cuMemcpyHtoDAsync", self._input, self._host_in_address, count * self.clip_bytes, self.stream)
        self._compute(count)

    def start_from_device(self, address: int, count: int) -> None:
        # A copy on the GPU costs little, and keeps the addresses that a graph has frozen and TensorRT wants aligned.
        self._device.call("cuMemcpyDtoDAsync", self._input, address, count * self.clip_bytes, self.stream)
        self._compute(count)

    def finish(self, into: np.ndarray) -> None:
        self.wait()
        into[:] = self._host_out[: len(into)]

    def wait(self) -> None:
        self._device.call("cuStreamSynchronize", self.stream)

    def _compute(self, count: int) -> None:
        size = next((size for size in self._graph_sizes if size >= count), None)
        if size is None:
            self._set_batch(self._context, count)
            self._enqueue(self._context)
        else:
            self._replay(size)
        self._device.call(
            "cuMemcpyDtoHAsync", self._host_out_address, self._output, count * self._result_bytes, self.stream
        )

    def _replay(self, size: int) -> None:
        if size not in self._graphs:
            self._graphs[size] = self._record(size)
        context, graph = self._graphs[size]
        if graph is None:
            self._enqueue(context)
        else:
            self._device.call("cuGraphLaunch", graph, self.stream)

    def _record(self, size: int) -> tuple[Any, Any]:
        """A graph freezes its context's state, so each has a context to itself. They share the lane's memory."""
        context = self._new_context(graphs=True)
        self._set_batch(context, size)
        if self._plan.library.is_rtx:  # it swaps in better kernels as it compiles them, so it captures its own
            return context, None
        self._enqueue(context)  # the first run after a change of shape does work that cannot be captured
        self.wait()
        return context, self._capture(context)

    def _capture(self, context: Any) -> Any:
        """The context's launches as one graph; None if they cannot be captured, which costs only time."""
        device, api = self._device, self._device.api
        # Thread-local, so that the application's other threads may go on using CUDA meanwhile.
        device.call("cuStreamBeginCapture", self.stream, api.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)
        try:
            enqueued = context.execute_async_v3(int(self.stream))
        finally:
            status, graph = api.cuStreamEndCapture(self.stream)
        if status == api.CUresult.CUDA_SUCCESS:
            device.own(graph, "cuGraphDestroy")
            if enqueued:
                return device.own(device.call("cuGraphInstantiate", graph, 0), "cuGraphExecDestroy")
        self._plan.library.take_errors()
        return None

    def _new_context(self, graphs: bool) -> Any:
        plan = self._plan
        context = plan.new_context(graphs)
        context.set_device_memory(self._scratch, plan.scratch_bytes)
        for name, address in ((plan.input, self._input), (plan.output, self._output)):
            if not context.set_tensor_address(name, address):
                raise plan.library.failure(f"bind the tensor {name!r}")
        return context

    def _set_batch(self, context: Any, count: int) -> None:
        if not context.set_input_shape(self._plan.input, (count, *self._plan.clip_shape)):
            raise self._plan.library.failure(f"take a batch of {count}")

    def _enqueue(self, context: Any) -> None:
        if not context.execute_async_v3(int(self.stream)):
            raise self._plan.library.failure("run the plan", "run `gait doctor`, and restart the process")
