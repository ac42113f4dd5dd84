"""Embedding a whole set, a few walks at a time, and going on past those that the model cannot use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.inference.embedding import WalkError
from gait_sdk.model.info import EMBEDDING_SIZE
from gait_sdk.poses.sequence import as_sequence
from gait_sdk.prepare import clean_stretches
from gait_sdk.sdk import GaitSDK
from training.datasets.dataset import Skipped, summarise
from training.datasets.walks import WalkSet

WALKS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Embedded:
    walks: WalkSet  # those that have an embedding
    embeddings: np.ndarray
    skipped: tuple[Skipped, ...]


def embed_set(sdk: GaitSDK, walks: WalkSet, progress: Callable[[int, int], None] | None = None) -> Embedded:
    embeddings = np.empty((len(walks), EMBEDDING_SIZE), np.float32)
    reasons: dict[int, str] = {}
    for start in range(0, len(walks), WALKS_AT_ONCE):
        rows = list(range(start, min(start + WALKS_AT_ONCE, len(walks))))
        try:
            embeddings[rows] = sdk.embed([walks[row] for row in rows])
        except WalkError:
            # One pass finds all the unusable walks; dropping one at a time would redo the batch for each.
            reasons |= {row: reason for row in rows if (reason := _why_unusable(sdk, walks, row))}
            rows = [row for row in rows if row not in reasons]
            try:
                embeddings[rows] = sdk.embed([walks[row] for row in rows]) if rows else 0
            except WalkError as error:
                raise GaitError(f"{walks.name[rows[error.index]]}: {error.reason}") from error
        if progress:
            progress(min(start + WALKS_AT_ONCE, len(walks)), len(walks))
    skipped = tuple(Skipped(str(walks.name[row]), reason) for row, reason in reasons.items())
    if len(skipped) == len(walks):
        raise GaitError("\n".join(["the model can use none of the walks", *summarise(skipped)]))
    kept = np.delete(np.arange(len(walks)), list(reasons))
    return Embedded(walks.select(kept), embeddings[kept] if reasons else embeddings, skipped)


def _why_unusable(sdk: GaitSDK, walks: WalkSet, row: int) -> str | None:
    try:
        clean_stretches(as_sequence(walks[row]), sdk.info.preparation)
    except GaitError as error:
        return str(error)
    return None
