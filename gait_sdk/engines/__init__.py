"""One module per backend, behind `Engine`. A backend's library is imported only when a model needs it."""

import os
from pathlib import Path

from gait_sdk.engines.base import Engine, gpu_index
from gait_sdk.errors import GaitError

__all__ = ["PLAN_SUFFIXES", "Engine", "open_engine"]

PLAN_SUFFIXES = (".plan", ".engine", ".trt")


def open_engine(path: str | os.PathLike[str], device: str | None = None, threads: int | None = None) -> Engine:
    """A plan runs on TensorRT, on the first GPU by default; anything else on ONNX Runtime, on the CPU by default."""
    path, gpu = Path(path), gpu_index(device)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on names that are too long)
        problem = "is not a file: name embedder.onnx or engine.plan" if os.path.lexists(path) else "does not exist"
        raise GaitError(f"the model {path} {problem}")
    if path.suffix.lower() in PLAN_SUFFIXES:
        if device == "cpu":
            raise GaitError(f"{path} is a TensorRT plan, which runs only on a GPU: use embedder.onnx on the CPU")
        from gait_sdk.engines.tensorrt import TensorRTEngine

        return TensorRTEngine(path, f"cuda:{gpu or 0}")
    from gait_sdk.engines.onnx import OnnxEngine

    return OnnxEngine(path, device, threads)
