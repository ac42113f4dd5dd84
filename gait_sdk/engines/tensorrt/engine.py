"""The engine for plan files."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.engines.base import gpu_index
from gait_sdk.engines.tensorrt.cuda import Device
from gait_sdk.engines.tensorrt.dlpack import borrow
from gait_sdk.engines.tensorrt.lane import Lane
from gait_sdk.engines.tensorrt.library import choose_library
from gait_sdk.engines.tensorrt.plan import Plan
from gait_sdk.engines.tensorrt.plan_file import read_plan
from gait_sdk.errors import GaitError


class TensorRTEngine:
    """Runs a plan on one GPU. A plan is native code: open only those that you trust.

    Chunks alternate between two lanes, so one is copied while the other computes. Calls from several threads
    take turns.
    """

    def __init__(self, path: str | os.PathLike[str], device: str | None = None) -> None:
        path = Path(path)
        index = gpu_index(device or "cuda")
        if index is None:
            raise GaitError(f"{path} is a TensorRT plan, which runs only on a GPU: use the ONNX model on the CPU")
        file = read_plan(path)
        library = choose_library(prefer_rtx=file.rtx_version is not None)
        self._device = Device(index)
        self._lock, self._process = threading.Lock(), os.getpid()
        self._release = weakref.finalize(self, _close_device, self._device, self._process)
        try:
            with self._device.current():
                self._plan = Plan(library, file)
                try:
                    self._lanes = [Lane(self._device, self._plan, graphs=first) for first in (True, False)]
                finally:
                    self._device.owned.callback(self._plan.close)  # last, so that contexts go before their buffers
        except BaseException:
            self._release()
            raise
        self.info = self._plan.info

    def run(self, clips: np.ndarray) -> np.ndarray:
        """[N, window, 17, 3] → the network's output for each clip."""
        self._check_shape(clips.shape)
        with self._turn():
            return self._pipeline(len(clips), lambda lane, start, stop: lane.start_from_host(clips[start:stop]))

    def run_device(self, clips: Any) -> np.ndarray:
        """`run` for contiguous float32 clips that lie on this GPU, from any library that speaks DLPack."""
        with self._turn():
            array = borrow(clips, self._device.index, int(self._lanes[0].stream))
            self._check_shape(array.shape)
            self._lanes[0].wait()  # only this lane's stream waits for the clips to be written, and both read them

            def send(lane: Lane, start: int, stop: int) -> None:
                lane.start_from_device(array.address + start * lane.clip_bytes, stop - start)

            return self._pipeline(array.shape[0], send)

    def close(self) -> None:
        """Wait for a call in progress, then release the GPU's memory."""
        with self._lock:
            self._release()

    def __enter__(self) -> "TensorRTEngine":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        if shape[1:] != self._plan.clip_shape:
            raise GaitError(f"this plan takes clips of shape [N, {self._plan.clip_shape[0]}, 17, 3], not {list(shape)}")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if os.getpid() != self._process:
            raise GaitError("a plan does not survive a fork: start worker processes with the 'spawn' method")
        with self._lock:
            if not self._release.alive:
                raise GaitError("this model is closed")
            with self._device.current():
                yield

    def _pipeline(self, count: int, send: Callable[[Lane, int, int], None]) -> np.ndarray:
        step = self._plan.max_batch
        results = np.empty((count, *self._plan.result_shape), np.float32)
        in_flight: list[tuple[Lane, np.ndarray]] = []
        try:
            for turn, start in enumerate(range(0, count, step)):
                if len(in_flight) == len(self._lanes):
                    Lane.finish(*in_flight.pop(0))
                lane, stop = self._lanes[turn % len(self._lanes)], min(start + step, count)
                send(lane, start, stop)
                in_flight.append((lane, results[start:stop]))
            for lane, into in in_flight:
                lane.finish(into)
        except BaseException:
            # Work still queued would read the caller's memory, or write to buffers that the next call is filling.
            for lane in self._lanes:
                with suppress(GaitError):
                    lane.wait()
            raise
        return results


def _close_device(device: Device, process: int) -> None:
    if os.getpid() == process:  # a forked child must leave its parent's GPU alone
        device.close()
