"""ONNX graph → TensorRT plan, through one path for TensorRT 10, 11 and TensorRT-RTX."""

from math import prod
from pathlib import Path

import onnx

from gait_sdk.engines.tensorrt import TensorRTEngine
from gait_sdk.engines.tensorrt.cuda import Driver, Gpu
from gait_sdk.engines.tensorrt.library import Library, choose_library
from gait_sdk.errors import GaitError
from gait_sdk.model.info import INPUT_NAME, ModelInfo

DEFAULT_MAX_BATCH = 512
LARGEST_TENSOR = 32 << 20  # values; a few such tensors, twice over, still fit a small GPU


def find_gpu() -> Gpu | None:
    """The GPU that standard TensorRT builds for, and that plans are checked on."""
    try:
        return next(iter(Driver().gpus()), None)
    except GaitError:
        return None


def choose_builder() -> Library:
    """Standard TensorRT, unless only TensorRT-RTX is installed or there is no GPU, which only it can do without."""
    library = choose_library(prefer_rtx=find_gpu() is None)
    if not library.is_rtx:
        try:
            Driver()
        except GaitError as error:
            raise GaitError(
                f"{library.title} builds on the GPU that will run the plan (the `tensorrt-rtx` extra needs none), "
                f"but {error}"
            ) from error
    return library


def fitting_batch(graph: onnx.ModelProto) -> int:
    """The largest power of two, up to the default, at which a wide network's activations stay affordable."""
    inferred = onnx.shape_inference.infer_shapes(graph, data_prop=True).graph
    shapes = [value.type.tensor_type.shape.dim for value in (*inferred.value_info, *inferred.output)]
    per_clip = max(prod(dim.dim_value or 1 for dim in shape) for shape in shapes if any(d.dim_param for d in shape))
    return min(DEFAULT_MAX_BATCH, 1 << max(0, (LARGEST_TENSOR // per_clip).bit_length() - 1))


def build_plan(library: Library, graph: onnx.ModelProto, info: ModelInfo, max_batch: int) -> bytes:
    """A plain plan for batches of 1 to `max_batch`, in the graph's own precision, with `info` as its name."""
    trt = library.trt
    builder = library.start("Builder")
    strongly_typed = getattr(trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED", None)
    network = builder.create_network(0 if strongly_typed is None else 1 << int(strongly_typed))
    parser = trt.OnnxParser(network, library.logger)  # owns the weights, so it must live until the plan is built
    if not parser.parse(graph.SerializeToString()):
        library.take_errors()
        reasons = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise library.failure(f"read the {info.role}'s graph", reasons)

    # Bytes before or after a plan break it, and ONNX metadata does not reach it, but the network's name does.
    network.name = name = info.to_json()
    if network.name != name:
        raise library.failure("store the model's metadata")

    config = builder.create_builder_config()
    config.clear_flag(trt.BuilderFlag.TF32)  # its 10-bit mantissa would round coordinates to whole pixels
    profile = builder.create_optimization_profile()
    clip = (info.preparation.window, 17, 3)
    profile.set_shape(INPUT_NAME, (1, *clip), (max_batch, *clip), (max_batch, *clip))
    if config.add_optimization_profile(profile) < 0:
        raise library.failure(f"accept batches of 1 to {max_batch}")
    if library.is_rtx:
        config.set_flag(trt.BuilderFlag.REQUIRE_USER_ALLOCATION)  # without it, no CUDA graph can be captured
        targets = library.rtx_targets()  # its default leaves Turing out
        config.num_compute_capabilities = len(targets)
        for index, (target, capability) in enumerate(targets.items()):
            if not config.set_compute_capability(capability, index):
                raise library.failure(f"target {target}")

    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise library.failure(f"build the {info.role}'s plan")
    return bytes(plan)


def why_unchecked(library: Library, plan: Path) -> str | None:
    """Why this machine cannot be expected to run a plan that it has just built; None if it can."""
    gpu = find_gpu()
    if gpu is None:
        return "no GPU to run it on"
    if not library.is_meant_for(gpu):
        try:
            TensorRTEngine(plan).close()
        except GaitError:
            return f"it does not load on this {gpu.name}, which needs standard TensorRT"
    return None
