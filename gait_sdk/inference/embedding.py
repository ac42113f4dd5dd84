"""Embedding walks of any length, in bounded memory."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gait_sdk.engines import Engine
from gait_sdk.engines.base import NeedsCopy
from gait_sdk.errors import GaitError, InputError
from gait_sdk.model.info import EMBEDDING_SIZE
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.arrays import as_float32, is_plain
from gait_sdk.poses.sequence import PoseSequence, as_sequence
from gait_sdk.poses.skeletons import SKELETONS, is_depth, to_coco
from gait_sdk.poses.units import ImageSize
from gait_sdk.prepare.clean import Stretch, clean_clips, clean_together
from gait_sdk.prepare.frames import flawless
from gait_sdk.prepare.on_gpu import flawless_on_gpu
from gait_sdk.prepare.packed import PACKED_FRAMES
from gait_sdk.prepare.resampling import frame_step
from gait_sdk.prepare.windows import take_window, window_starts

BLOCK = 1024  # windows held at once
_SURELY_PIXELS = 32  # a clip with no larger value may be in other units


class WalkError(InputError):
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
        elif clips is not None and (filled := _filled(clips, preparation)) is not None:
            clips, whole = filled
            blocks.append(engine.run(clips) if all(whole) else _mixed(engine, clips, whole, block, first, fps))
        else:
            blocks.append(_pool(engine, _clean(enumerate(block, first), fps, image_size, preparation)))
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
    if shape[1] not in SKELETONS or shape[2] not in (2, 3) or is_depth(stacked[..., 2:]):
        return None
    return to_coco(stacked)


def _are_clips(shape: Sequence[int], fps: float, preparation: Preparation) -> bool:
    """Whether walks of this shape have the network's own shape and frame rate."""
    return tuple(shape) == (preparation.window, 17, 3) and frame_step(fps, preparation.fps) == 1


def _normalise(embeddings: np.ndarray) -> np.ndarray:
    """Make each row unit length, in place, or raise: no NaN reaches the caller."""
    lengths = np.sqrt(embeddings[:, None] @ embeddings[:, :, None])[:, 0]
    for index, length in enumerate(lengths.ravel().tolist()):
        if not 0 < length < math.inf:
            raise GaitError(f"the model gave no finite embedding for walk {index}: it is damaged, or that is no body")
    embeddings /= lengths
    return embeddings


def _filled(clips: np.ndarray, preparation: Preparation) -> tuple[np.ndarray, list[bool]] | None:
    """A copy with the joints filled, and which clips need no more than that. None unless all are plainly in pixels."""
    parts, whole, size = [], [], max(1, PACKED_FRAMES // preparation.window)
    for first in range(0, len(clips), size):
        raw = clips[first : first + size]
        part = to_coco(raw)
        if np.count_nonzero(raw[..., 2] < 0) and any(is_depth(clip[..., 2]) for clip in raw):
            return None
        if min(part.reshape(len(part), -1).max(axis=1).tolist()) <= _SURELY_PIXELS:
            return None
        whole += clean_clips(part, preparation).tolist()
        parts.append(part)
    return np.concatenate(parts) if len(parts) > 1 else parts[0], whole


def _mixed(engine: Engine, clips: np.ndarray, whole: list[bool], walks: Any, first: int, fps: float) -> np.ndarray:
    """The whole ones of `clips` as they are, and the other `walks` in stretches."""
    embeddings, cut = np.empty((len(clips), EMBEDDING_SIZE), np.float32), np.flatnonzero(np.logical_not(whole))
    numbered = ((first + index, walks[index]) for index in cut.tolist())
    embeddings[cut] = _pool(engine, _clean(numbered, fps, None, engine.info.preparation))
    if any(whole):
        embeddings[whole] = engine.run(clips[whole])
    return embeddings


def _clean(
    walks: Iterable[tuple[int, Any]], fps: float, image_size: ImageSize | None, preparation: Preparation
) -> Iterator[list[Stretch]]:
    """Each walk's stretches. The walks come with their places in the caller's batch."""
    for pack in _packs(walks, fps, image_size):
        cleaned = clean_together(list(pack.values()), preparation)
        for index in pack:
            try:
                yield next(cleaned)
            except GaitError as error:
                raise WalkError(index, str(error)) from None


def _packs(
    walks: Iterable[tuple[int, Any]], fps: float, image_size: ImageSize | None
) -> Iterator[dict[int, PoseSequence]]:
    pack, frames = {}, 0
    for index, walk in walks:
        try:
            pack[index] = as_sequence(walk, fps, image_size)
        except GaitError as error:
            raise WalkError(index, str(error)) from None
        frames += len(pack[index])
        if frames >= PACKED_FRAMES:
            yield pack
            pack, frames = {}, 0
    if pack:
        yield pack


def _pool(engine: Engine, walks: Iterable[list[Stretch]]) -> np.ndarray:
    """Each walk's weighted sum over its windows. Windows of many walks share a run of the engine."""
    window = engine.info.preparation.window
    waiting: list[np.ndarray] = []
    weights: list[float] = []
    results, firsts = [], []
    for stretches in walks:
        firsts.append(len(weights))
        for stretch in stretches:
            starts = window_starts(len(stretch.poses), window)
            weights += [len(stretch.poses) / len(starts)] * len(starts)
            for start in starts:
                waiting.append(take_window(stretch.poses, start, window))
                if len(waiting) == BLOCK:
                    results.append(engine.run(np.array(waiting)))
                    waiting.clear()
    if waiting:
        results.append(engine.run(np.array(waiting)))
    embeddings = np.concatenate(results) if len(results) > 1 else results[0]
    if len(firsts) == len(weights):
        return embeddings
    return np.add.reduceat(embeddings * np.array(weights, np.float32)[:, None], firsts)
