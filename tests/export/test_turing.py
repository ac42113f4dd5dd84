import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

from export.turing import without_fp32_products
from gait_sdk.engines.onnx_session import import_onnxruntime

sizes = st.integers(1, 4)


def rewritten(kind, operands, constant, **attributes):
    """The output of one operator after the rewrite. The operand at index `constant` is a weight."""
    named = {f"operand{place}": array for place, array in enumerate(operands)}
    weights = [numpy_helper.from_array(named.pop(name), name) for name in [f"operand{constant}"] if name in named]
    graph = helper.make_graph(
        [helper.make_node(kind, [f"operand{place}" for place in range(len(operands))], ["y"], "node", **attributes)],
        kind,
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, array.shape) for name, array in named.items()],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        weights,
    )
    model = without_fp32_products(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9))
    assert not {"MatMul", "Gemm"} & {node.op_type for node in model.graph.node}
    session = import_onnxruntime().InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    return session.run(None, named)[0]


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


@given(st.lists(sizes, max_size=2), sizes, sizes, sizes, st.sampled_from([0, 1, None]), st.sampled_from([0, 1, None]))
def test_matmul(batch, rows, inner, columns, constant, flat):
    left, right = normal(*batch * (flat != 0), rows, inner), normal(*batch * (flat != 1), inner, columns)
    np.testing.assert_allclose(rewritten("MatMul", [left, right], constant), left @ right, atol=1e-5, strict=True)


@given(sizes, sizes, sizes, st.sampled_from([0, 1, None]), st.booleans(), st.booleans(), st.sampled_from([1.0, 0.5]))
def test_gemm(rows, inner, columns, constant, flip_left, flip_right, scale):
    left, right, bias = normal(rows, inner), normal(inner, columns), normal(columns)
    operands = [left.T.copy() if flip_left else left, right.T.copy() if flip_right else right, bias]
    result = rewritten(
        "Gemm", operands, constant, transA=int(flip_left), transB=int(flip_right), alpha=scale, beta=scale
    )
    np.testing.assert_allclose(result, scale * (left @ right + bias), atol=1e-5, strict=True)
