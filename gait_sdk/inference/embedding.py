"""Embedding walks of any length, in bounded memory."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gait_sdk.engines import Engine
from gait_sdk.engines.base import NeedsCopy
from gait_sdk.errors import GaitError
from gait_sdk.model.info import EMBEDDING_SIZE
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.arrays import as_float32, is_plain
from gait_sdk.poses.sequence import PoseSequence, as_sequence
from gait_sdk.poses.skeletons import SKELETONS, to_coco
from gait_sdk.poses.units import ImageSize
from gait_sdk.prepare.clean import Stretch, clean_together
from gait_sdk.prepare.frames import flawless
from gait_sdk.prepare.on_gpu import flawless_on_gpu
from gait_sdk.prepare.resampling import frame_step
from gait_sdk.prepare.windows import copy_window, window_starts

BLOCK = 1024  # windows held at once
REEL_FRAMES = 2048  # cleaned at once: enough to share NumPy's calls, few enough to stay in the cache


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
    blocks = []
    for first in range(0, len(walks), BLOCK):
        block = walks[first : first + BLOCK]
        if (clips := _as_clips(block, fps, preparation)) is not None and flawless(clips, preparation):
            blocks.append(engine.run(clips))
        else:
            blocks.append(_pool(engine, _clean(block, first, fps, image_size, preparation), len(block)))
    return _normalise(np.concatenate(blocks) if len(blocks) > 1 else blocks[0])


def embed_on_gpu(engine: Engine, tensor: Any, fps: float) -> np.ndarray | None:
    """[N, 256] without copying the poses, or None where they or the engine need the host."""
    preparation = engine.info.preparation
    if not (
        hasattr(engine, "run_device") and hasattr(tensor, "sum") and _are_clips(tensor.shape[1:], fps, preparation)
    ):
        return None
    if not (str(tensor.dtype).endswith("float32") and len(tensor) and flawless_on_gpu(tensor, preparation)):
        return None
    try:
        return _normalise(engine.run_device(tensor))
    except NeedsCopy:
        return None


def _as_clips(walks: Any, fps: float, preparation: Preparation) -> np.ndarray | None:
    """float32 [N, window, 17, 3], if the walks are arrays of one skeleton that each fill exactly one window."""
    shape: tuple[int, ...] = getattr(walks[0], "shape", ())
    if len(shape) != 3 or not _are_clips((*shape[:1], 17, 3), fps, preparation):
        return None
    if not (is_plain(walks) or all(is_plain(walk) and walk.shape == shape for walk in walks)):
        return None
    stacked = walks if is_plain(walks) else np.array(list(walks))
    if shape[1:] == (17, 3):
        return as_float32(stacked)
    return to_coco(stacked) if shape[1] in SKELETONS and shape[2] in (2, 3) else None


def _are_clips(shape: Sequence[int], fps: float, preparation: Preparation) -> bool:
    """Whether walks of this shape have the network's own shape and frame rate."""
    return tuple(shape) == (preparation.window, 17, 3) and frame_step(fps, preparation.fps) == 1


def _normalise(embeddings: np.ndarray) -> np.ndarray:
    """Make each row unit length, in place, or raise: no NaN reaches the caller."""
    lengths = np.sqrt(embeddings[:, None] @ embeddings[:, :, None])[:, 0]
    for index, length in enumerate(lengths.ravel().tolist()):
        if not 0 < length < math.inf:
            raise WalkError(index, "the model gave no finite embedding: the keypoints are no body, or it is damaged")
    embeddings /= lengths
    return embeddings


def _clean(
    walks: Any, first: int, fps: float, image_size: ImageSize | None, preparation: Preparation
) -> Iterator[tuple[int, Stretch]]:
    """Each stretch, with its walk's place in `walks`. These start at `first` in the caller's batch."""
    done = 0
    for reel in _reels(walks, first, fps, image_size):
        try:
            for stretches in clean_together(reel, preparation):
                yield from ((done, stretch) for stretch in stretches)
                done += 1
        except GaitError as error:
            raise WalkError(first + done, str(error)) from None


def _reels(walks: Any, first: int, fps: float, image_size: ImageSize | None) -> Iterator[list[PoseSequence]]:
    reel, frames = [], 0
    for index, walk in enumerate(walks, first):
        try:
            reel.append(as_sequence(walk, fps, image_size))
        except GaitError as error:
            raise WalkError(index, str(error)) from None
        frames += len(reel[-1])
        if frames >= REEL_FRAMES:
            yield reel
            reel, frames = [], 0
    if reel:
        yield reel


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
