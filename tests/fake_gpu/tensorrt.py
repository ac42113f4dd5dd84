"""A stand-in for the `tensorrt` or `tensorrt_rtx` module, whose plans are ONNX graphs run by ONNX Runtime.

Like the real ones it reports failure by logging and returning None or False, and lets objects die in any order,
noting a wrong one in `misuse`.
"""

import enum
import json
import weakref
from importlib.machinery import ModuleSpec
from math import prod
from types import ModuleType, SimpleNamespace

from gait_sdk.engines.onnx_session import import_onnxruntime

SCRATCH = 4096
Severity = enum.IntEnum("Severity", "INTERNAL_ERROR ERROR WARNING INFO VERBOSE", start=0)
TensorIOMode = enum.Enum("TensorIOMode", "INPUT OUTPUT")
Allocation = enum.Enum("ExecutionContextAllocationStrategy", "STATIC USER_MANAGED")


def pack_plan(graph, name, max_batch, version):
    header = {"name": name, "max_batch": max_batch, "version": version, "size": len(graph)}
    return b"ftrt" + json.dumps(header).encode() + b"\n" + graph


class FakeTensorRT(ModuleType):
    def __init__(self, driver, rtx=False, version=None):
        super().__init__("tensorrt_rtx" if rtx else "tensorrt")
        self.__spec__ = ModuleSpec(self.__name__, None)
        self.__version__ = version or ("1.7.0" if rtx else "10.3.0")
        self.driver, self.rtx, self.refusals, self.misuse = driver, rtx, {}, []
        self.alive, self.batches, self.capturable, self.distort = weakref.WeakSet(), [], True, lambda output: output
        self.float32, self.TensorIOMode, self.ExecutionContextAllocationStrategy = "float32", TensorIOMode, Allocation
        self.ILogger = type("ILogger", (), {"Severity": Severity})
        self.BuilderFlag = enum.IntEnum("BuilderFlag", "TF32" + " REQUIRE_USER_ALLOCATION" * rtx)
        self.NetworkDefinitionCreationFlag = enum.IntEnum("NetworkDefinitionCreationFlag", "STRONGLY_TYPED")
        if rtx:
            self.configs = []
            self.ComputeCapability = enum.Enum("ComputeCapability", "NONE CURRENT SM75 SM89")
            self.CudaGraphStrategy = enum.Enum("CudaGraphStrategy", "DISABLED WHOLE_GRAPH_CAPTURE")

    def Runtime(self, logger):
        self.logger = logger
        return Runtime(self)

    def Builder(self, logger):
        self.logger = logger
        return Builder(self)

    def OnnxParser(self, network, logger):
        return OnnxParser(network)

    def refuses(self, call):
        """Log the failure that a test has put in `refusals`, once."""
        if call in self.refusals:
            self.logger.log(Severity.ERROR, self.refusals.pop(call))
            return True
        return False


class Native:
    """Must be destroyed before its parent, and with a CUDA context current."""

    def __init__(self, trt, parent=None):
        assert trt.driver.contexts, "TensorRT used without a current context"
        self._trt, self._parent = trt, parent and weakref.ref(parent)
        trt.alive.add(self)

    def __del__(self):
        if not self._trt.driver.contexts or (self._parent and self._parent() is None):
            self._trt.misuse.append(f"{type(self).__name__} destroyed too late")


class Runtime(Native):
    def deserialize_cuda_engine(self, plan):
        header, _, graph = plan[4:].partition(b"\n")
        header = json.loads(header)
        if (header["version"], header["size"]) != (self._trt.__version__, len(graph)):
            self._trt.refusals["deserialize"] = "Error Code 1: Serialization assertion failed"
        return None if self._trt.refuses("deserialize") else ICudaEngine(self._trt, self, header, graph)


class ICudaEngine(Native):
    num_io_tensors, device_memory_size_v2, name = 2, SCRATCH, None

    def __init__(self, trt, runtime, header, graph):
        super().__init__(trt, runtime)
        options = import_onnxruntime().SessionOptions()
        options.intra_op_num_threads = 1
        self._session = import_onnxruntime().InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._tensors = {t.name: tuple(t.shape[1:]) for t in self._session.get_inputs() + self._session.get_outputs()}
        self.name, self._max_batch = header["name"], header["max_batch"]

    def get_tensor_name(self, index):
        return list(self._tensors)[index]

    def get_tensor_mode(self, name):
        return TensorIOMode.INPUT if name == self.get_tensor_name(0) else TensorIOMode.OUTPUT

    def get_tensor_dtype(self, name):
        return "float32"

    def get_tensor_shape(self, name):
        return (-1, *self._tensors[name])

    def get_tensor_profile_shape(self, name, profile):
        return [(batch, *self._tensors[name]) for batch in (1, self._max_batch, self._max_batch)]

    def create_runtime_config(self):
        return IRuntimeConfig()

    def create_execution_context(self, options):
        if isinstance(options, IRuntimeConfig):
            assert self._trt.rtx
            self._trt.configs.append((options._cache, options.cuda_graph_strategy))
            options = options._strategy
        assert options is Allocation.USER_MANAGED
        return None if self._trt.refuses("context") else IExecutionContext(self._trt, self)


class IRuntimeConfig:
    cuda_graph_strategy = _strategy = None

    def create_runtime_cache(self):
        return object()

    def set_runtime_cache(self, cache):
        self._cache = cache
        return True

    def set_execution_context_allocation_strategy(self, strategy):
        self._strategy = strategy


class IExecutionContext(Native):
    def __init__(self, trt, engine):
        super().__init__(trt, engine)
        self._addresses, self._shape, self._warm, self._captured = {}, None, False, False

    def set_device_memory(self, memory, size):
        self._scratch = memory, size

    def set_tensor_address(self, name, memory):
        self._addresses[name] = memory
        return not self._trt.refuses("address")

    def set_input_shape(self, name, shape):
        assert not self._captured, "a context changed after its graph was captured"
        self._shape, self._warm = shape, self._warm and shape == self._shape
        return 1 <= shape[0] <= self._parent()._max_batch and not self._trt.refuses("shape")

    def execute_async_v3(self, stream):
        trt, driver, shape, session = self._trt, self._trt.driver, self._shape, self._parent()._session
        assert driver.contexts and isinstance(stream, int)
        (source, _), (target, _) = self._parent()._tensors.items()
        reads, writes, scratch = self._addresses[source], self._addresses[target], self._scratch
        if stream in driver.capturing:
            assert not trt.rtx, "TensorRT-RTX captures its own graphs"
            if not (self._warm and trt.capturable):
                driver.submit(stream, None)
                return False
            self._captured = True
        if trt.refuses("execute"):
            return False

        def kernel():
            assert driver.view(*scratch, "device").nbytes >= SCRATCH
            output = session.run(None, {source: driver.view(reads, 4 * prod(shape), "device").reshape(shape)})[0]
            driver.view(writes, output.nbytes, "device")[:] = trt.distort(output).ravel()
            trt.batches.append(shape[0])

        self._warm = True
        driver.submit(stream, kernel)
        return True


class OnnxParser:
    num_errors = 0

    def __init__(self, network):
        self._network = network

    def parse(self, model):
        self._network.graph = model
        return True


class IBuilderConfig:
    num_compute_capabilities = 0

    def __init__(self):
        self._flags = {"TF32"}

    def set_flag(self, flag):
        self._flags.add(flag.name)

    def clear_flag(self, flag):
        self._flags.discard(flag.name)

    def add_optimization_profile(self, profile):
        self._profile = profile
        return 0

    def set_compute_capability(self, capability, index):
        return index < self.num_compute_capabilities


class IOptimizationProfile:
    def set_shape(self, name, smallest, usual, largest):
        self._max_batch = largest[0]


class Builder:
    def __init__(self, trt):
        assert trt.rtx or trt.driver.gpus, "standard TensorRT crashes without a GPU"
        self._trt = trt

    def create_network(self, flags):
        assert flags == 1 << self._trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED
        return SimpleNamespace()

    def create_builder_config(self):
        return IBuilderConfig()

    def create_optimization_profile(self):
        return IOptimizationProfile()

    def build_serialized_network(self, network, config):
        assert config._flags == ({"REQUIRE_USER_ALLOCATION"} if self._trt.rtx else set())
        plan = pack_plan(network.graph, network.name, config._profile._max_batch, self._trt.__version__)
        return None if self._trt.refuses("build") else memoryview(plan)
