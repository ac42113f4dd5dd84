"""Rewriting fp32 matrix products, which TensorRT-RTX cannot compile for Turing (GTX 16, RTX 20, T4).

Even an fp16 graph has some, in its normalisation and projection. A product with a constant matrix becomes a 1×1
convolution, and any other a multiplication and a sum.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from export.graphs import fp32_tensors, replace_nodes


class _Writer:
    """Appends the nodes and constants that stand in for one node."""

    def __init__(self, graph: onnx.GraphProto, nodes: list[onnx.NodeProto], stem: str) -> None:
        self._graph, self._nodes, self._stem = graph, nodes, stem

    def op(self, kind: str, *operands: str | np.ndarray | list[int], **attributes: Any) -> str:
        name = f"{self._stem}/{kind}_{len(self._nodes)}"
        inputs = [self._tensor(operand, f"{name}.{place}") for place, operand in enumerate(operands)]
        self._nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def _tensor(self, operand: str | np.ndarray | list[int], name: str) -> str:
        if isinstance(operand, str):
            return operand
        array = np.array(operand, np.int64) if isinstance(operand, list) else operand
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def without_fp32_products(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy of `model` that computes the same, with no fp32 MatMul or Gemm."""
    model = onnx.shape_inference.infer_shapes(model)
    graph = model.graph
    fp32 = fp32_tensors(graph)
    matrices = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer if len(tensor.dims) == 2}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        if node.op_type not in ("MatMul", "Gemm") or node.output[0] not in fp32:
            nodes.append(node)
            continue
        writer = _Writer(graph, nodes, node.name)
        if node.op_type == "Gemm":
            _gemm(writer, node, matrices)
        else:
            left, right = node.input
            _product(writer, matrices.get(left, left), matrices.get(right, right))
        nodes[-1].output[0] = node.output[0]
    replace_nodes(graph, nodes)
    return model


def _gemm(writer: _Writer, node: onnx.NodeProto, matrices: dict[str, np.ndarray]) -> None:
    settings = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}

    def factor(name: str, transposed: bool) -> str | np.ndarray:
        if name in matrices:
            return matrices[name].T if transposed else matrices[name]
        return writer.op("Transpose", name) if transposed else name

    def scaled(name: str, by: float) -> str:
        return name if by == 1 else writer.op("Mul", name, np.array(by, np.float32))

    left, right, *bias = filter(None, node.input)
    product = _product(writer, factor(left, settings.get("transA", 0)), factor(right, settings.get("transB", 0)))
    product = scaled(product, settings.get("alpha", 1))
    if bias:
        writer.op("Add", product, scaled(bias[0], settings.get("beta", 1)))


def _product(writer: _Writer, left: str | np.ndarray, right: str | np.ndarray) -> str:
    """[..., M, K] @ [..., K, N] → [..., M, N]."""
    op = writer.op
    if isinstance(right, np.ndarray):
        inner, columns = right.shape
        mixed = op("Conv", op("Reshape", left, [-1, inner, 1, 1]), right.T[..., None, None])
        return op("Reshape", mixed, op("Concat", op("Shape", left, end=-1), [columns], axis=0))
    if isinstance(left, np.ndarray):
        rows, inner = left.shape
        width = op("Shape", right, start=-1)
        mixed = op("Conv", op("Reshape", right, op("Concat", [-1, inner, 1], width, axis=0)), left[..., None, None])
        return op("Reshape", mixed, op("Concat", op("Shape", right, end=-2), [rows], width, axis=0))
    terms = op("Mul", op("Unsqueeze", left, [-1]), op("Unsqueeze", right, [-3]))  # [..., M, K, N]
    return op("ReduceSum", terms, [-2], keepdims=0)
