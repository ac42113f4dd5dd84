import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from export.half import to_half
from export.onnx_file import read_networks
from export.parity import lowest_cosine, sample_clips
from gait_sdk.model.info import BUNDLED


def output_types(model):
    graph = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph
    types = {value.name: value.type.tensor_type.elem_type for value in (*graph.value_info, *graph.output)}
    return [(node, types[node.output[0]]) for node in graph.node if node.op_type != "Cast"]


@pytest.fixture(scope="module", params=[0, 1], ids=["embedder", "generator"])
def network(request):
    return read_networks(BUNDLED)[request.param]


def test_layers_are_halved_but_not_the_normalisation_or_any_division(network):
    half = to_half(network.graph)
    onnx.checker.check_model(half, full_check=True)
    halved = [node for node, dtype in output_types(half) if dtype == TensorProto.FLOAT16]
    assert any("normalise" in node.name for node in half.graph.node)
    assert {"Conv", "Relu"} & {node.op_type for node in halved}
    assert not [node.name for node in halved if "normalise" in node.name or node.op_type in ("Div", "Sqrt")]
    assert (half.graph.input, half.graph.output) == (network.graph.graph.input, network.graph.graph.output)
    assert half.ByteSize() < 0.7 * network.graph.ByteSize()


def test_rounding_after_every_layer_keeps_the_result(network):
    """ONNX Runtime computes fp16 layers in fp32 on a CPU, where this evaluator rounds as a GPU would."""
    clips = sample_clips(network.info.preparation)[:3]
    (rounded,) = ReferenceEvaluator(to_half(network.graph)).run(None, {"poses": clips})
    assert lowest_cosine(network.reference(clips), rounded) >= 0.999


@pytest.mark.parametrize(
    ("value", "dtype"), [(0.5, TensorProto.FLOAT16), (1e-12, TensorProto.FLOAT), (1e6, TensorProto.FLOAT)]
)
def test_a_constant_outside_the_range_of_fp16_keeps_its_operator_fp32(value, dtype):
    constants = {"weights": np.eye(2, dtype=np.float32), "offset": np.float32(value)}
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "weights"], ["h"]), helper.make_node("Add", ["h", "offset"], ["y"])],
        "layer",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 2])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["batch", 2])],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in constants.items()],
    )
    assert [found for _, found in output_types(to_half(helper.make_model(graph)))] == [TensorProto.FLOAT16, dtype]
