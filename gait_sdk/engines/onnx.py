"""The ONNX Runtime engine, on the CPU or through its CUDA provider."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.engines.base import gpu_index
from gait_sdk.engines.onnx_session import open_session
from gait_sdk.errors import GaitError
from gait_sdk.model.info import INPUT_NAME, METADATA_KEY, OUTPUT_NAMES, ModelInfo

CPU_CHUNK = 32  # clips per run: few enough that a layer's output is still in the cache when the next reads it
GPU_CHUNK = 1024
MIN_THREAD_CLIPS = 4  # fewer do not pay for starting a thread
MAX_DEFAULT_THREADS = 16


class OnnxEngine:
    """Threads take whole chunks. The layers are too small to gain as much from sharing each one between cores."""

    def __init__(self, path: str | os.PathLike[str], device: str | None = None, threads: int | None = None) -> None:
        self.path, gpu = Path(path), gpu_index(device)
        self._session = open_session(self.path, gpu)
        self.info = _read_info(self._session, self.path)
        self._outputs = [OUTPUT_NAMES[self.info.role]]
        self._chunk, self._threads = (CPU_CHUNK, threads or default_threads()) if gpu is None else (GPU_CHUNK, 1)

    def run(self, clips: np.ndarray) -> np.ndarray:
        workers = max(1, min(self._threads, len(clips) // MIN_THREAD_CLIPS))
        if workers == 1 and len(clips) <= self._chunk:
            return self._run_chunk(clips)
        size = min(self._chunk, -(-len(clips) // workers))
        chunks = [clips[start : start + size] for start in range(0, len(clips), size)]
        return np.concatenate(self._run_chunks(chunks, workers))

    def close(self) -> None:
        self._session = None

    def _run_chunks(self, chunks: list[np.ndarray], workers: int) -> list[np.ndarray]:
        results: dict[int, np.ndarray] = {}
        waiting = list(range(len(chunks)))

        def work() -> None:
            for index in _drain(waiting):
                results[index] = self._run_chunk(chunks[index])

        # A pool per call, since one that outlived the call would hang in a forked child.
        with ThreadPoolExecutor(workers) as pool:
            try:
                others = [pool.submit(work) for _ in range(workers - 1)]
                work()
            finally:
                waiting.clear()  # after an error or Ctrl-C, the others stop too
        for other in others:
            other.result()
        return [results[index] for index in range(len(chunks))]

    def _run_chunk(self, clips: np.ndarray) -> np.ndarray:
        session = self._session
        if session is None:
            raise GaitError(f"the model {self.path} is closed")
        try:
            return session.run(self._outputs, {INPUT_NAME: clips})[0]
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise GaitError(f"the model {self.path} failed to run: {error}") from error


def _drain(waiting: list[int]) -> Iterator[int]:
    """Items from a list that other threads empty too."""
    try:
        while True:
            yield waiting.pop()
    except IndexError:
        return


def default_threads() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, MAX_DEFAULT_THREADS)


def _read_info(session: Any, path: Path) -> ModelInfo:
    try:
        info = ModelInfo.from_json(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
    except KeyError:
        raise GaitError(f"the model {path} has no gait metadata: gait-export did not write it") from None
    except (GaitError, UnicodeDecodeError) as error:
        raise GaitError(f"{path}: {error}") from error
    inputs = {node.name: node.shape[1:] for node in session.get_inputs()}
    outputs = {node.name for node in session.get_outputs()}
    if inputs != {INPUT_NAME: [info.preparation.window, 17, 3]} or OUTPUT_NAMES[info.role] not in outputs:
        raise GaitError(f"the model {path} does not have the input and output that its metadata describes")
    return info
