"""`GaitSDK`: a model, ready to embed walks."""

import os
import threading
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.engines import Engine, open_engine
from gait_sdk.errors import GaitError, InputError
from gait_sdk.inference.embedding import WalkError, embed_on_gpu, embed_walks
from gait_sdk.inference.views import generate_views
from gait_sdk.model.info import BUNDLED, ModelInfo
from gait_sdk.poses.arrays import as_batch, as_numbers, is_plain, on_gpu
from gait_sdk.poses.sequence import as_sequence
from gait_sdk.poses.units import ImageSize, check_fps, check_image_size

DEFAULT_FPS = 30.0


class GaitSDK:
    """Turns walks into embeddings. One instance serves any number of threads.

    `model` is an `embedder.onnx` or an `engine.plan`; without one, the bundled model is used. `device` is "cpu",
    "cuda" or "cuda:N". `threads` limits the CPU cores that one call spreads a batch over.
    """

    def __init__(
        self, model: str | os.PathLike[str] | None = None, device: str | None = None, threads: int | None = None
    ) -> None:
        if not isinstance(model, str | os.PathLike | None):
            raise GaitError(f"model must be the path of a model file, not {type(model).__name__}")
        if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
            raise GaitError(f"threads must be a whole number from 1 up, not {threads!r}")
        path = BUNDLED if model is None or model == "default" else Path(os.path.expanduser(model)).absolute()  # noqa: PTH111
        self._start(open_engine(path, device, threads), None, path, device, threads)

    @classmethod
    def from_engine(cls, engine: Engine, generator: Engine | None = None) -> "GaitSDK":
        """Run the same preparation and pooling on any `Engine`."""
        sdk = cls.__new__(cls)
        sdk._start(engine, generator, None, None, None)
        return sdk

    def _start(
        self, engine: Engine, generator: Engine | None, path: Path | None, device: str | None, threads: int | None
    ) -> None:
        if engine.info.role != "embedder":
            engine.close()
            raise GaitError(f"{path or 'the engine'} is a generator: open the embedder.onnx or engine.plan beside it")
        self._engine, self._generator = engine, generator
        self._path, self._device, self._threads = path, device, threads
        self._lock, self._closed = threading.Lock(), False

    @property
    def info(self) -> ModelInfo:
        return self._engine.info

    @property
    def fingerprint(self) -> str:
        """Embeddings can be compared only if their models' fingerprints are equal."""
        return self.info.fingerprint

    @property
    def views(self) -> tuple[float, ...]:
        """The angles of `generate_views`, in degrees: 0 comes towards the camera, 180 leaves."""
        return self.info.views

    def embed(self, poses: Any, fps: float | None = None, image_size: ImageSize | None = None) -> np.ndarray:
        """One walk to float32 [256] of unit length; a list of walks, or [N, T, J, C], to [N, 256].

        A walk is a `PoseSequence`, or [T, J, 2 or 3] at `fps` (30 by default). Coordinates from 0 to 1 need
        `image_size`, as (width, height).
        """
        rate = self._check_call(fps, image_size)
        if on_gpu(poses):
            if (embeddings := embed_on_gpu(self._engine, poses, rate)) is not None:
                return embeddings
            poses = as_numbers(poses)
        batch = as_batch(poses)
        if batch is not None:
            return embed_walks(self._engine, batch, rate, image_size)
        try:
            return embed_walks(self._engine, poses[None] if is_plain(poses) else [poses], rate, image_size)[0]
        except WalkError as error:
            raise InputError(error.reason) from None

    def generate_views(self, poses: Any, fps: float | None = None, image_size: ImageSize | None = None) -> np.ndarray:
        """One walk as seen from each of `views`: float32 [views, T, 17, 2], in pixels, on the walk's own hips."""
        rate = self._check_call(fps, image_size)
        if as_batch(poses) is not None:
            raise InputError("generate_views takes one walk at a time, not a batch")
        sequence = as_sequence(poses, rate, image_size)
        with self._lock:
            if self._generator is None:
                self._generator = self._open_generator()
        return generate_views(self._generator, sequence)

    def close(self) -> None:
        """Release the model's memory. Calling it again does nothing."""
        with self._lock:
            if not self._closed:
                self._closed = True
                self._engine.close()
                if self._generator is not None:
                    self._generator.close()

    def __enter__(self) -> "GaitSDK":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"GaitSDK(model={self._path and str(self._path)!r}, fingerprint={self.fingerprint!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names the model and does not hold it. The bundled one is found wherever the package lies."""
        if self._path is None:
            return GaitSDK.from_engine, (self._engine, self._generator)
        return _reopen, (
            None if self._path == BUNDLED else str(self._path),
            self._device,
            self._threads,
            self.fingerprint,
        )

    def _check_call(self, fps: float | None, image_size: ImageSize | None) -> float:
        if self._closed:
            raise GaitError("this GaitSDK is closed")
        if image_size is not None:
            check_image_size(image_size)
        return DEFAULT_FPS if fps is None else check_fps(fps)

    def _open_generator(self) -> Engine:
        if self._path is None or not self.views:
            raise GaitError("this model has no generator, so it cannot generate views")
        path = self._path.with_stem("generator")
        generator = open_engine(path, self._device, self._threads)
        if generator.info.role != "generator" or generator.info.fingerprint != self.fingerprint:
            generator.close()
            raise GaitError(
                f"{path} is not the generator of {self._path.name} (its fingerprint or role differs): export both again"
            )
        return generator


def _reopen(model: str | None, device: str | None, threads: int | None, fingerprint: str) -> GaitSDK:
    sdk = GaitSDK(model, device, threads)
    if sdk.fingerprint != fingerprint:
        sdk.close()
        raise GaitError(f"{model or 'the bundled model'} is not the model that was pickled: its fingerprint differs")
    return sdk
