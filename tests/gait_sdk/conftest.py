import numpy as np
import pytest

from gait_sdk.model.checksum import seal
from gait_sdk.model.info import INPUT_NAME, METADATA_KEY, OUTPUT_NAMES, ModelInfo
from gait_sdk.model.preparation import Preparation


def _toy_graph(role, seed):
    from onnx import TensorProto, helper, numpy_helper

    constants = {"flat": np.array([-1, 60 * 51]), "axis": np.array([1]), "zero": np.array([0])}
    constants |= {"two": np.array([2]), "last": np.array([-1])}
    if role == "embedder":
        constants["weights"] = np.random.default_rng(seed).normal(size=(60 * 17, 3, 256)).astype(np.float32)
        constants["weights"][:, 2] = 0
        constants["weights"] = (constants["weights"] - constants["weights"].mean(0)).reshape(-1, 256)
        nodes = [
            helper.make_node("Reshape", [INPUT_NAME, "flat"], ["values"]),
            helper.make_node("MatMul", ["values", "weights"], ["raw"]),
            helper.make_node("LpNormalization", ["raw"], [OUTPUT_NAMES[role]]),
        ]
    else:
        nodes = [
            helper.make_node("Slice", [INPUT_NAME, "zero", "two", "last"], ["points"]),
            helper.make_node("Unsqueeze", ["points", "axis"], ["same"]),
            helper.make_node("Neg", ["same"], ["negated"]),
            helper.make_node("Concat", ["same", "negated"], [OUTPUT_NAMES[role]], axis=1),
        ]
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        role,
        [helper.make_tensor_value_info(INPUT_NAME, TensorProto.FLOAT, ["batch", 60, 17, 3])],
        [helper.make_tensor_value_info(OUTPUT_NAMES[role], TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items() if name in used],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    info = ModelInfo(role=role, preparation=Preparation(), views=(0.0, 180.0), fingerprint=f"toy-{seed}")
    helper.set_model_props(model, {METADATA_KEY: info.to_json()})
    return model


@pytest.fixture(scope="session")
def write_toy_model():
    """Writes a random projection as the embedder, and a generator whose two views are its input and its negative."""

    def write(folder, seed=0):
        folder.mkdir(exist_ok=True)
        for role in OUTPUT_NAMES:
            (folder / f"{role}.onnx").write_bytes(seal(_toy_graph(role, seed).SerializeToString()))
        return folder / "embedder.onnx"

    return write


@pytest.fixture(scope="session")
def toy_model(write_toy_model, tmp_path_factory):
    return write_toy_model(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def toy_sdk(toy_model):
    from gait_sdk import GaitSDK

    with GaitSDK(toy_model) as sdk:
        yield sdk
