"""All that is known of a walk. It is gated, prepared and embedded once, for galleries and streams alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from gait_sdk.matching.measures import join, measure
from gait_sdk.matching.quality import Quality, assess

if TYPE_CHECKING:
    from gait_sdk.poses.sequence import PoseSequence
    from gait_sdk.sdk import GaitSDK


@dataclass(frozen=True, eq=False)
class Evidence:
    embedding: np.ndarray = field(repr=False)  # [256], of unit length
    measures: np.ndarray = field(repr=False)  # one record of `MEASURES`
    fingerprint: str  # of the model
    camera: str | None = None
    estimator: str | None = None

    @property
    def seconds(self) -> float:
        return float(self.measures["seconds"])


def observe(sdk: GaitSDK, qualities: Sequence[Quality], cameras: Sequence[str | None]) -> list[Evidence]:
    """Embed and measure, in one batch, walks that passed the quality gate."""
    walks = [cast("PoseSequence", quality.walk) for quality in qualities]
    return [
        Evidence(embedding, measure(walk, quality.cadence), sdk.fingerprint, camera, walk.estimator)
        for embedding, walk, quality, camera in zip(sdk.embed(walks), walks, qualities, cameras, strict=True)
    ]


def remeasure(walk: PoseSequence) -> np.ndarray:
    """The measures of a walk that a gallery has kept, which today's gate need not pass."""
    return measure(walk, assess(walk).cadence)


def merge(pieces: Sequence[Evidence]) -> Evidence:
    """Successive pieces of one track as one longer walk, of the same size in memory."""
    if len(pieces) == 1:
        return pieces[0]
    measures = np.stack([piece.measures for piece in pieces])
    total = measures["seconds"] @ np.stack([piece.embedding for piece in pieces])
    return replace(pieces[-1], embedding=total / np.linalg.norm(total), measures=join(measures))
