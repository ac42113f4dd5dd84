"""Checkpoint → ONNX graphs. This is the only part of export that needs PyTorch."""

import ast
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from export.fingerprint import fingerprint
from export.network import Network
from export.onnx_file import set_info
from gait_sdk.errors import GaitError
from gait_sdk.model.info import INPUT_NAME, OUTPUT_NAMES, ModelInfo
from training.checkpoint import checkpoint_path, load_calibration, load_model
from training.models import GaitModel

OPSET = 18  # the oldest that the exporter writes; TensorRT 10.0 reads up to 20


class _Generator(torch.nn.Module):
    def __init__(self, model: GaitModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, poses: torch.Tensor) -> torch.Tensor:
        return self.model.generate(poses)


def read_checkpoint(source: Path) -> list[Network]:
    """The embedder and, if the model has one, the generator."""
    model = load_model(source)
    info = ModelInfo(
        role="embedder",
        preparation=model.config.preparation,
        views=tuple(map(float, model.config.views)),
        fingerprint=fingerprint(checkpoint_path(source)),
        precision="fp32",
        calibration=load_calibration(source),
    )
    networks = [convert(model, info)]
    if info.views:
        networks.append(convert(_Generator(model).eval(), replace(info, role="generator", calibration=None)))
    return networks


def convert(module: torch.nn.Module, info: ModelInfo) -> Network:
    """Any module in eval mode that takes clips, as a graph with `info` inside."""
    example = torch.ones(2, info.preparation.window, 17, 3)  # a batch of one would be taken for a constant
    with _quiet():
        program = torch.onnx.export(
            module,
            (example,),
            input_names=[INPUT_NAME],
            output_names=[OUTPUT_NAMES[info.role]],
            dynamic_shapes=({0: "batch"},),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None  # None comes only from the legacy exporter
    graph = program.model_proto
    if not graph.graph.input[0].type.tensor_type.shape.dim[0].dim_param:
        raise GaitError(f"the {info.role} works for one batch size only, so it cannot be exported")
    _name_nodes(graph.graph)
    _strip_origins(graph)
    set_info(graph, info)

    def run(clips: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return module(torch.tensor(clips)).numpy()

    return Network(graph, info, run, "PyTorch")


def _name_nodes(graph: onnx.GraphProto) -> None:
    """Call each node `module.path/Operator_n`, which fp16 conversion relies on and profilers show."""
    module_of: dict[str, str] = {}
    for number, node in enumerate(graph.node):
        scopes = next((note.value for note in node.metadata_props if note.key == "pkg.torch.onnx.name_scopes"), None)
        if scopes:
            module = ast.literal_eval(scopes)[-2]  # outermost module first, the operation last
        else:  # made by the optimiser
            module = next((module_of[name] for name in node.input if name in module_of), "")
        module_of.update(dict.fromkeys(node.output, module))
        node.name = f"{module}/{node.op_type}_{number}"


def _strip_origins(model: onnx.ModelProto) -> None:
    """The exporter's notes hold stack traces, with the paths of the machine that ran it."""
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns about its own internals and about optional packages, none of which a user can act on."""
    previous = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(previous)
