"""A recorded track's name, across its absences: someone else may have come out on the same course."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gait_sdk.tracking.track import ABSENCE_SECONDS

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.poses.sequence import PoseSequence

_AGAINST = -1.0  # the log-likelihood ratio below which a stretch is likelier a stranger's, and not by chance


def named_stretches(
    gallery: Gallery, track: PoseSequence, name: str | None, camera: str | None
) -> list[tuple[PoseSequence, str | None]]:
    """The track in pieces that together cover it, each with the name unless its own walking speaks against that."""
    seen = np.flatnonzero(track.keypoints[..., 2].any(1))
    returns = seen[1:][np.diff(seen) - 1 > ABSENCE_SECONDS * track.fps].tolist()
    if name is None or not returns:
        return [(track, name)]
    named = []
    for start, stop in zip([0, *returns], [*returns, len(track)], strict=True):
        stretch = replace(track, keypoints=track.keypoints[start:stop], start_frame=track.start_frame + start)
        score = gallery.verify(name, stretch, camera=camera).score
        named.append((stretch, None if score is not None and score < _AGAINST else name))
    return named
