"""Reading and writing a model's ONNX files and the metadata inside them. None of this needs PyTorch."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from export.network import Network
from gait_sdk.engines import open_engine
from gait_sdk.errors import GaitError
from gait_sdk.files import atomic_path
from gait_sdk.model.checksum import is_damaged, seal
from gait_sdk.model.info import METADATA_KEY, ModelInfo

MAX_BYTES = 1 << 30
GENERATOR = "generator.onnx"


def read_graph(path: Path) -> tuple[onnx.ModelProto, ModelInfo]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GaitError(f"it is over {MAX_BYTES >> 30} GB, too large for a gait model")
        content = path.read_bytes()
        if is_damaged(content):
            raise GaitError("it is damaged: its checksum does not match")
        # Parsed from bytes, since `onnx.load` would follow references to other files.
        graph = onnx.load_model_from_string(content)
        graph.ClearField("doc_string")  # the checksum, which `serialize` writes anew
        metadata = {entry.key: entry.value for entry in graph.metadata_props}
        if METADATA_KEY not in metadata:
            raise GaitError("it has no gait metadata, so gait-export did not write it")
        if any(map(onnx.external_data_helper.uses_external_data, graph.graph.initializer)):
            raise GaitError("its weights lie in other files, so gait-export did not write it")
        return graph, ModelInfo.from_json(metadata[METADATA_KEY])
    except OSError as error:
        raise GaitError(f"cannot read {path}: {error.strerror}") from error
    except DecodeError as error:
        raise GaitError(f"cannot read {path}: it is damaged, or not an ONNX file") from error
    except GaitError as error:
        raise GaitError(f"cannot read {path}: {error}") from error


def read_networks(path: Path) -> list[Network]:
    """The embedder at `path`, and its generator if that lies beside it."""
    embedder = _read_network(path)
    if embedder.info.role != "embedder":
        raise GaitError(f"{path} is a {embedder.info.role}: give the embedder, and the generator beside it is found")
    sibling = path.with_name(GENERATOR)
    if not embedder.info.views or not sibling.exists():
        return [embedder]
    generator = _read_network(sibling)
    if (generator.info.role, generator.info.fingerprint) != ("generator", embedder.info.fingerprint):
        raise GaitError(f"{sibling} is not the generator of {path}: replace it with the right one, or move it away")
    return [embedder, generator]


def _read_network(path: Path) -> Network:
    def run(clips: np.ndarray) -> np.ndarray:
        return run_file(path, [clips])[0]

    return Network(*read_graph(path), run, "the source")


def run_file(path: Path, batches: list[np.ndarray]) -> list[np.ndarray]:
    """Each batch's output from an ONNX file or a plan, opened the way users will open it."""
    engine = open_engine(path)
    try:
        return [engine.run(batch) for batch in batches]
    finally:
        engine.close()


def serialize(graph: onnx.ModelProto) -> bytes:
    return seal(graph.SerializeToString())


def set_info(graph: onnx.ModelProto, info: ModelInfo) -> None:
    others = {entry.key: entry.value for entry in graph.metadata_props}
    onnx.helper.set_model_props(graph, others | {METADATA_KEY: info.to_json()})


def set_calibration(path: str | os.PathLike[str], calibration: dict | None) -> None:
    """Replace the calibration in an ONNX file, atomically. The weights and the fingerprint stay as they are.

    A plan cannot be edited: build it again from the new file.
    """
    path = Path(path)
    graph, info = read_graph(path)
    set_info(graph, replace(info, calibration=calibration))
    with atomic_path(path) as partial:
        partial.write_bytes(serialize(graph))
        shutil.copymode(path, partial)
