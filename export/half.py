"""fp32 graph → fp16 graph. TensorRT 11 and TensorRT-RTX take the precision from the graph alone.

Half precision starts at each learned layer, where nearly all the time goes, and spreads through operators that
cannot lose range. Everything else stays fp32: the input and output, the normalisation of pixels, the projective
division, and any root, power, norm or product of two activations.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from export.graphs import fp32_tensors, replace_nodes

FP32_MODULE = "normalise"  # node names start with the path of the module that made them
FLOAT, HALF = TensorProto.FLOAT, TensorProto.FLOAT16

_LAYERS = {"Conv", "ConvTranspose", "Gemm", "MatMul", "Einsum"}
_KEEP_RANGE = {
    *("Add", "Sub", "Neg", "Abs", "Max", "Min", "Clip", "Relu", "LeakyRelu", "PRelu", "Sigmoid", "Tanh", "Erf"),
    *("HardSwish", "HardSigmoid", "AveragePool", "MaxPool", "ReduceMax", "Shape", "Identity"),
    *("Reshape", "Transpose", "Flatten", "Squeeze", "Unsqueeze", "Expand", "Concat", "Split", "Slice", "Gather", "Pad"),
}


def to_half(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy of `model` whose learned layers hold and compute fp16."""
    model = onnx.shape_inference.infer_shapes(model)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer if tensor.data_type == FLOAT}
    floats = fp32_tensors(graph)
    made_as = dict.fromkeys(floats, FLOAT)
    available = set(floats)
    nodes: list[onnx.NodeProto] = []

    def provide(name: str, dtype: int) -> str:
        """The name of tensor `name` in `dtype`, converted where first needed."""
        converted = _name_in(name, dtype)
        if converted not in available:
            available.add(converted)
            if name in weights:
                array = numpy_helper.to_array(weights[name]).astype(np.float16)
                graph.initializer.append(numpy_helper.from_array(array, converted))
            else:
                source = _name_in(name, made_as[name])
                nodes.append(helper.make_node("Cast", [source], [converted], f"cast/{converted}", to=dtype))
        return converted

    for node in graph.node:
        operands = [name for name in node.input if name in floats]
        constants = [weights[name] for name in operands if name in weights]
        dtype = HALF if _suits_half(node, [made_as[n] for n in operands if n not in weights], constants) else FLOAT
        node.input[:] = [provide(name, dtype) if name in floats else name for name in node.input]
        for place, name in enumerate(node.output):
            if name in floats:
                made_as[name], node.output[place] = dtype, _name_in(name, dtype)
                available.discard(name)
                available.add(node.output[place])
        nodes.append(node)
    for output in graph.output:
        provide(output.name, FLOAT)
    replace_nodes(graph, nodes)
    return model


def _name_in(name: str, dtype: int) -> str:
    return f"{name}.fp16" if dtype == HALF else name


def _suits_half(node: onnx.NodeProto, activations: list[int], constants: list[TensorProto]) -> bool:
    if FP32_MODULE in node.name.partition("/")[0] or not activations or not all(map(_fits, constants)):
        return False
    if node.op_type in _LAYERS:
        return bool(constants)
    keeps_range = node.op_type in _KEEP_RANGE or (node.op_type == "Mul" and bool(constants))
    return keeps_range and all(dtype == HALF for dtype in activations)


def _fits(constant: TensorProto) -> bool:
    """False for what fp16 would turn into infinity, or (an epsilon, say) round away."""
    largest = float(np.abs(numpy_helper.to_array(constant)).max(initial=0))
    limits = np.finfo(np.float16)
    return largest == 0 or float(limits.smallest_normal) <= largest <= float(limits.max)
