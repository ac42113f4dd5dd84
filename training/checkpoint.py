"""Checkpoints: safetensors files with the model's config as JSON. Nothing in them is pickled, so none can run code."""

import json
import os
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from gait_sdk.errors import GaitError
from gait_sdk.files import atomic_path
from training.models import GaitModel, ModelConfig

FORMAT_VERSION = 2
METADATA_KEY = "lugan_gait"
MODEL_FILE = "model.safetensors"  # in a run folder
BUNDLED = Path(__file__).parent / "bundled" / "default.safetensors"

Source = str | os.PathLike[str]


def checkpoint_path(source: Source) -> Path:
    """The file that a checkpoint path, a run folder or "default" stands for."""
    path = BUNDLED if str(source) == "default" else Path(source)
    if path.is_dir():
        path /= MODEL_FILE
        if not path.is_file():
            raise GaitError(f"{source} holds no {MODEL_FILE}: it is not the folder of a finished training run")
    elif not path.is_file():
        raise GaitError(f"no checkpoint at {path}")
    return path


def save_model(model: GaitModel, path: Source, calibration: dict[str, Any] | None = None) -> None:
    write_tensors(path, "model", model.state_dict(), {"config": asdict(model.config), "calibration": calibration})


def load_model(source: Source) -> GaitModel:
    """On the CPU, in eval mode."""
    path = checkpoint_path(source)
    tensors, header = read_tensors(path, "model")
    try:
        with torch.random.fork_rng(devices=[]):
            model = GaitModel(ModelConfig.from_dict(header["config"]))
        model.load_state_dict(tensors)
    except (GaitError, KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise GaitError(f"{path} does not describe a model that this version can build: {cause}") from error
    return model.eval()


def load_calibration(source: Source) -> dict[str, Any] | None:
    return read_tensors(checkpoint_path(source), "model")[1].get("calibration")


def write_tensors(path: Source, kind: str, tensors: dict[str, Tensor], header: dict[str, Any]) -> None:
    """Replace `path` in one step. Tensors that are not finite are refused, so that the last good file stays."""
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    if broken := _first_not_finite(tensors):
        raise GaitError(f"{path} was not written: {broken} is not finite")
    header = {**header, "format_version": FORMAT_VERSION, "kind": kind, "checksum": _checksum(tensors)}
    with atomic_path(path) as partial:
        partial.write_bytes(safetensors.torch.save(tensors, {METADATA_KEY: json.dumps(header)}))


def read_tensors(path: Path, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """What `write_tensors` was given."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get(METADATA_KEY)
            if text is None:
                raise GaitError(f"{path} is a safetensors file, but not one that gait-train wrote")
            header = json.loads(text)
            if header["format_version"] > FORMAT_VERSION:
                raise GaitError(f"{path} has format version {header['format_version']}: upgrade lugan-gait to read it")
            if header["kind"] != kind:
                raise GaitError(f"{path} holds a {header['kind']}, not a {kind}")
            # Copies, because the file's own tensors are mapped and the file may be replaced.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            intact = header["checksum"] == _checksum(tensors)
    except (safetensors.SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise GaitError(f"{path} is damaged, or is not a checkpoint: {error}") from error
    if not intact:
        raise GaitError(f"{path} is damaged: its weights do not match their checksum")
    return tensors, header


def _first_not_finite(tensors: dict[str, Tensor]) -> str | None:
    return next((name for name, tensor in tensors.items() if not tensor.isfinite().all()), None)


def _checksum(tensors: dict[str, Tensor]) -> int:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, total)
    return total
