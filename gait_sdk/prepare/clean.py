"""Cleaning a walk: junk frames go, gaps are filled or cut out, and what is left takes the model's frame rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import ANKLES, HIPS, KNEES, SHOULDERS
from gait_sdk.prepare.frames import collapsed_frames, flawless, showing, unsure_frames
from gait_sdk.prepare.gaps import bridge_gaps, guess_joints
from gait_sdk.prepare.reel import Reel
from gait_sdk.prepare.resampling import frame_step, resample

MIN_SECONDS = 0.5
MIN_FRAMES = 3
MAX_HOURS = 12
MIN_FPS = 1.0

_BODY = (SHOULDERS, HIPS, KNEES, ANKLES)


@dataclass(frozen=True)
class Stretch:
    """An unbroken part of a walk: its frames `start` to `stop`, as float32 [T', 17, 3] at the model's rate."""

    start: int
    stop: int
    poses: np.ndarray


def clean_walk(sequence: PoseSequence, preparation: Preparation) -> np.ndarray:
    """The walk's longest stretch, float32 [T', 17, 3]."""
    return max((stretch.poses for stretch in clean_stretches(sequence, preparation)), key=len)


def clean_stretches(sequence: PoseSequence, preparation: Preparation) -> list[Stretch]:
    """Every usable stretch, in order. A long gap ends one, so no walking is invented and no window spans a jump."""
    return next(clean_together([sequence], preparation))


def clean_together(walks: Sequence[PoseSequence], preparation: Preparation) -> Iterator[list[Stretch]]:
    """`clean_stretches` of each walk in turn, much quicker than one by one. An unusable walk raises in its turn."""
    reel = Reel(walks)
    if flawless(reel.poses[None], preparation):
        known, whole = np.empty((0, 17), bool), [True] * len(walks)
    else:
        known = _fill(reel, preparation)
        whole = np.logical_and.reduceat(showing(known, _BODY), reel.starts).tolist()
    for walk, start, is_whole in zip(walks, reel.starts.tolist(), whole, strict=True):
        check_length(len(walk), walk.fps)
        frames = slice(start, start + len(walk))
        runs = [(0, len(walk))] if is_whole else _usable_runs(walk, known[frames], preparation)
        step = frame_step(walk.fps, preparation.fps)
        yield [Stretch(first, stop, resample(reel.poses[frames][first:stop], step)) for first, stop in runs]


def check_length(frames: int, fps: float) -> None:
    if fps < MIN_FPS:
        raise GaitError(f"fps is {fps:g}, and a walk needs a frame rate of at least {MIN_FPS:g}")
    if frames < _fewest_frames(fps):
        raise GaitError(
            f"too short: {frames} frame{'s' * (frames != 1)} at {fps:g} fps, "
            f"where a walk needs {_fewest_frames(fps)} ({MIN_SECONDS:g} s)"
        )
    if frames / fps > MAX_HOURS * 3600:
        raise GaitError(f"too long: {frames:,} frames at {fps:g} fps, where the limit is {MAX_HOURS} hours")


def _fewest_frames(fps: float) -> int:
    return max(MIN_FRAMES, int(MIN_SECONDS * fps))


def _fill(reel: Reel, preparation: Preparation) -> np.ndarray:
    """Fill every joint of `reel`. Returns those [F, 17] that were seen or interpolated, and so not guessed."""
    seen = reel.poses[..., 2] > preparation.min_confidence
    seen[collapsed_frames(reel.poses, seen)] = False
    seen[unsure_frames(reel, seen, preparation)] = False
    known = bridge_gaps(reel, seen)
    if not known.all():
        guess_joints(reel.poses, known)
    return known


def _usable_runs(walk: PoseSequence, known: np.ndarray, preparation: Preparation) -> list[tuple[int, int]]:
    """The long enough runs of frames that show the whole body or, failing that, as far down as any run does."""
    fewest, shown = _fewest_frames(walk.fps), np.zeros(len(known) + 2, bool)
    for pairs in (_BODY, _BODY[:3], _BODY[:2]):
        shown[1:-1] = showing(known, pairs)
        edges = np.flatnonzero(shown[1:] != shown[:-1]).tolist()
        runs = list(zip(edges[::2], edges[1::2], strict=True))
        if usable := [(start, stop) for start, stop in runs if stop - start >= fewest]:
            return usable
    if runs:
        raise GaitError(
            f"too short: the body is clearly seen for at most {max(stop - start for start, stop in runs)} frames "
            f"in a row at {walk.fps:g} fps, where a walk needs {fewest} ({MIN_SECONDS:g} s)"
        )
    seen = walk.keypoints[..., 2] > preparation.min_confidence
    if not seen.any():
        raise GaitError("every joint is missing: the keypoints are all NaN, infinite, zeros or of confidence 0")
    if collapsed_frames(walk.keypoints, seen).all():
        raise GaitError("every joint lies on one point, so there is no body to measure")
    raise GaitError("the shoulders or the hips are missing in every frame, so there is no body to measure")
