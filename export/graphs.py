"""What the rewrites of an ONNX graph share."""

import onnx


def fp32_tensors(graph: onnx.GraphProto) -> set[str]:
    """The names of all fp32 tensors, in a graph that has been through shape inference."""
    values = (*graph.input, *graph.value_info, *graph.output)
    computed = {value.name for value in values if value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT}
    return computed | {tensor.name for tensor in graph.initializer if tensor.data_type == onnx.TensorProto.FLOAT}


def replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    """Give a graph new nodes, and drop the constants that they do not read and the shapes inferred for the old."""
    read = {name for node in nodes for name in node.input}
    constants = [tensor for tensor in graph.initializer if tensor.name in read]
    graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, constants))
