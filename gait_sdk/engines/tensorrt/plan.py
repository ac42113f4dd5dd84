"""A plan file loaded onto a GPU, and what it says about itself."""

import weakref
from typing import Any

from gait_sdk.engines.tensorrt.library import Library
from gait_sdk.engines.tensorrt.plan_file import REBUILD, PlanFile
from gait_sdk.errors import GaitError
from gait_sdk.model.info import EMBEDDING_SIZE, ModelInfo


class Plan:
    """A deserialised engine. Make it, use it and close it with its GPU current."""

    def __init__(self, library: Library, file: PlanFile) -> None:
        self.library = library
        self._made: list[Any] = []
        self._runtime = library.start("Runtime")
        self._engine = self._runtime.deserialize_cuda_engine(file.content)
        if self._engine is None:
            self.close()
            cause = "it is damaged, or was built for another GPU, TensorRT version or platform"
            builder = f" (TensorRT-RTX {file.rtx_version} built it)" if file.rtx_version else ""
            raise library.failure(f"load {file.path}", f"{cause}{builder}. {REBUILD}")
        try:
            self._describe()
        except GaitError as error:
            self.close()
            raise GaitError(f"{file.path}: {error}. {REBUILD}") from None

    def _describe(self) -> None:
        self.info = ModelInfo.from_json(self._engine.name)
        trt = self.library.trt
        names = [self._engine.get_tensor_name(index) for index in range(self._engine.num_io_tensors)]
        inputs = [name for name in names if self._engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT]
        outputs = [name for name in names if name not in inputs]
        if (len(inputs), len(outputs)) != (1, 1) or any(self._engine.get_tensor_dtype(n) != trt.float32 for n in names):
            raise GaitError("a gait plan has one float32 input and one float32 output, and this one does not")
        self.input, self.output = inputs[0], outputs[0]
        window = self.info.preparation.window
        self.clip_shape = (window, 17, 3)
        self.result_shape: tuple[int, ...] = (
            (EMBEDDING_SIZE,) if self.info.role == "embedder" else (len(self.info.views), window, 17, 2)
        )
        smallest, _, largest = self._engine.get_tensor_profile_shape(self.input, 0)
        if tuple(smallest) != (1, *self.clip_shape) or not self._may_be(self.output, self.result_shape):
            raise GaitError("its shapes do not match its metadata")
        self.max_batch: int = largest[0]
        self.scratch_bytes: int = self._engine.device_memory_size_v2

    def _may_be(self, tensor: str, shape: tuple[int, ...]) -> bool:
        """TensorRT gives -1 for every size that it works out from the batch's, even one that never varies."""
        found = tuple(self._engine.get_tensor_shape(tensor))[1:]
        return len(found) == len(shape) and all(size in (-1, wanted) for size, wanted in zip(found, shape, strict=True))

    def new_context(self, graphs: bool) -> Any:
        """An execution context without scratch memory of its own. `graphs` lets TensorRT-RTX capture CUDA graphs.

        The result is a weak proxy, so that `close` destroys the context even while a traceback holds it.
        """
        strategy = self.library.trt.ExecutionContextAllocationStrategy.USER_MANAGED
        options = self._rtx_options(strategy, graphs) if self.library.is_rtx else strategy
        context = self._engine.create_execution_context(options)
        if context is None:
            raise self.library.failure("create an execution context", REBUILD)
        self._made.append(context)
        return weakref.proxy(context)

    def _rtx_options(self, strategy: Any, graphs: bool) -> Any:
        options, trt = self._engine.create_runtime_config(), self.library.trt
        if not self._made:  # RTX compiles its kernels on the spot; with one cache, only the first context waits
            self._made.append(options.create_runtime_cache())
        self._made.append(options)
        options.set_runtime_cache(self._made[0])
        options.set_execution_context_allocation_strategy(strategy)
        if graphs:
            options.cuda_graph_strategy = trt.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE
        return options

    def close(self) -> None:
        """TensorRT's objects have no close method: they go with their last reference, and must go in this order."""
        while self._made:
            self._made.pop()
        self._engine = None
        self._runtime = None
