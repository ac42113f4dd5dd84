"""Embedding walks of any length, in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gait_sdk.engines import Engine
from gait_sdk.errors import GaitError
from gait_sdk.model.info import EMBEDDING_SIZE
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.sequence import as_sequence
from gait_sdk.poses.units import ImageSize
from gait_sdk.prepare import Stretch, clean_stretches
from gait_sdk.prepare.frames import flawless
from gait_sdk.prepare.resampling import frame_step
from gait_sdk.prepare.windows import copy_window, window_starts

BLOCK = 1024  # windows held at once
CHECK_BLOCK = 128  # clips checked at once, so that later passes find them in the cache


class WalkError(GaitError):
    """One walk of a batch is unusable. `index` is its place, from 0."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(index, reason)
        self.index, self.reason = index, reason

    def __str__(self) -> str:
        return f"walk {self.index}: {self.reason}"


def embed_walks(
    engine: Engine, walks: Sequence[Any] | np.ndarray, fps: float, image_size: ImageSize | None
) -> np.ndarray:
    """[N, 256]: for each walk the normalised mean of its windows' embeddings, weighted by the time they stand for."""
    preparation = engine.info.preparation
    if not len(walks):
        return np.empty((0, EMBEDDING_SIZE), np.float32)
    if isinstance(walks, np.ndarray) and are_clips(walks, fps, preparation):
        embeddings = _embed_clips(engine, walks, fps, image_size)
    else:
        embeddings = _pool(engine, _clean(walks, range(len(walks)), fps, image_size, preparation), len(walks))
    return normalise(embeddings)


def are_clips(batch: Any, fps: float, preparation: Preparation) -> bool:
    """Whether an array or tensor has the network's own shape and frame rate."""
    return tuple(batch.shape[1:]) == (preparation.window, 17, 3) and frame_step(fps, preparation.fps) == 1


def normalise(embeddings: np.ndarray) -> np.ndarray:
    """Make each row unit length, in place, or raise: no NaN reaches the caller."""
    lengths = np.sqrt(np.einsum("nd,nd->n", embeddings, embeddings))
    if not 0 < lengths.min() <= lengths.max() < np.inf:
        index = int(np.argmin((lengths > 0) & (lengths < np.inf)))
        raise WalkError(index, "the model gave no finite embedding: the keypoints are no body, or the model is damaged")
    embeddings /= lengths[:, None]
    return embeddings


def _embed_clips(engine: Engine, clips: np.ndarray, fps: float, image_size: ImageSize | None) -> np.ndarray:
    """A clean float32 batch reaches the engine as it is. In any other, only the clips that need it are cleaned."""
    preparation = engine.info.preparation
    blocks = range(0, len(clips), CHECK_BLOCK)
    clean = np.concatenate([flawless(_float32(clips[start : start + CHECK_BLOCK]), preparation) for start in blocks])
    if clean.all() and clips.dtype == np.float32 and clips.flags.c_contiguous:
        return engine.run(clips)
    embeddings = _pool(engine, _clean(clips, np.flatnonzero(~clean).tolist(), fps, image_size, preparation), len(clips))
    rows = np.flatnonzero(clean)
    for start in range(0, len(rows), BLOCK):
        embeddings[rows[start : start + BLOCK]] = engine.run(_float32(clips[rows[start : start + BLOCK]]))
    return embeddings


def _float32(clips: np.ndarray) -> np.ndarray:
    if clips.dtype == np.float32:
        return np.ascontiguousarray(clips)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.ascontiguousarray(clips, np.float32)


def _clean(
    walks: Any, indices: Iterable[int], fps: float, image_size: ImageSize | None, preparation: Preparation
) -> Iterator[tuple[int, Stretch]]:
    for index in indices:
        try:
            stretches = clean_stretches(as_sequence(walks[index], fps, image_size), preparation)
        except GaitError as error:
            raise WalkError(index, str(error)) from None
        for stretch in stretches:
            yield index, stretch


def _pool(engine: Engine, stretches: Iterable[tuple[int, Stretch]], count: int) -> np.ndarray:
    """Each walk's weighted sum over its windows. Windows of many walks share a run of the engine."""
    window = engine.info.preparation.window
    sums = np.zeros((count, EMBEDDING_SIZE), np.float32)
    clips = np.empty((BLOCK, window, 17, 3), np.float32)  # pages that stay untouched cost nothing
    owners: list[tuple[int, float]] = []

    def run() -> None:
        for (index, weight), embedding in zip(owners, engine.run(clips[: len(owners)]), strict=True):
            sums[index] += weight * embedding
        owners.clear()

    for index, stretch in stretches:
        starts = window_starts(len(stretch.poses), window)
        for start in starts:
            copy_window(stretch.poses, start, clips[len(owners)])
            owners.append((index, len(stretch.poses) / len(starts)))
            if len(owners) == BLOCK:
                run()
    if owners:
        run()
    return sums
