"""Cleaning a walk: junk frames go, gaps are filled or cut out, and what is left takes the model's frame rate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.prepare.edges import UNSURE, may_be_pinned, pinned_joints
from gait_sdk.prepare.frames import collapsed_frames, flawless, showing, unsure_frames
from gait_sdk.prepare.gaps import bridge_gaps, guess_joints
from gait_sdk.prepare.packed import Packing, packing
from gait_sdk.prepare.resampling import frame_step, resample

MIN_SECONDS = 0.5
MIN_FRAMES = 3
MAX_HOURS = 12
MIN_FPS = 1.0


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
    poses, start = np.concatenate([walk.keypoints for walk in walks]), 0
    shown = None
    if not flawless(poses[None], preparation):
        shown = _fill(poses, packing([len(walk) for walk in walks], [walk.fps for walk in walks]), preparation)
    for walk in walks:
        check_length(len(walk), walk.fps)
        frames, step = slice(start, start := start + len(walk)), frame_step(walk.fps, preparation.fps)
        if shown is None or shown[:, frames].all():
            runs = [(0, len(walk))]
        else:
            runs = _usable_runs(walk, shown[:, frames], preparation)
        yield [Stretch(first, stop, resample(poses[frames][first:stop], step)) for first, stop in runs]


def clean_clips(clips: np.ndarray, preparation: Preparation) -> np.ndarray:
    """Fill the joints of `to_coco`'s [N, window, 17, 3] in place. Returns which clips [N] are whole, and so done."""
    count, frames = clips.shape[:2]
    shown = _fill(clips.reshape(-1, 17, 3), packing([frames] * count, [preparation.fps] * count), preparation)
    return np.ones(count, bool) if shown is None else np.logical_and.reduce(shown.reshape(4, count, frames), (0, 2))


def check_length(frames: int, fps: float) -> None:
    if fps < MIN_FPS:
        raise InputError(f"fps is {fps:g}, and a walk needs a frame rate of at least {MIN_FPS:g}")
    if frames < _fewest_frames(fps):
        raise InputError(
            f"too short: {frames} frame{'s' * (frames != 1)} at {fps:g} fps, "
            f"where a walk needs {_fewest_frames(fps)} ({MIN_SECONDS:g} s)"
        )
    if frames / fps > MAX_HOURS * 3600:
        raise InputError(f"too long: {frames:,} frames at {fps:g} fps, where the limit is {MAX_HOURS} hours")


def _fewest_frames(fps: float) -> int:
    return max(MIN_FRAMES, int(MIN_SECONDS * fps))


def _fill(poses: np.ndarray, walks: Packing, preparation: Preparation) -> np.ndarray | None:
    """Fill every joint in place. Returns `showing` of those that were not guessed, or None if it is true throughout."""
    confidence = poses[..., 2].T.copy()
    seen, best = confidence > preparation.min_confidence, confidence.max()
    doubts = np.count_nonzero(seen & (confidence < max(UNSURE, preparation.edge_confidence) * best))
    if doubts and len(suspects := may_be_pinned(poses, best)):
        for walk in np.unique(walks.starts.searchsorted(suspects, "right") - 1).tolist():
            frames = slice(walks.starts[walk], walks.starts[walk] + walks.lengths[walk])
            if (pinned := pinned_joints(poses[frames])) is not None:
                seen[:, frames] &= ~pinned.T
    if len(collapsed := collapsed_frames(poses, seen)):
        seen[:, collapsed] = False
    if doubts:
        seen &= ~unsure_frames(confidence, seen, walks, preparation)
    known = bridge_gaps(poses, seen, walks)
    if np.count_nonzero(known) == known.size:
        return None
    guess_joints(poses, known)
    shown = showing(known)
    return None if np.count_nonzero(shown) == shown.size else shown


def _usable_runs(walk: PoseSequence, pairs: np.ndarray, preparation: Preparation) -> list[tuple[int, int]]:
    """The long enough runs of frames that show the whole body or, failing that, as far down as any run does."""
    fewest, shown = _fewest_frames(walk.fps), np.zeros(len(walk) + 2, bool)
    for count in (4, 3, 2):
        shown[1:-1] = pairs[:count].all(axis=0)
        edges = np.flatnonzero(shown[1:] != shown[:-1]).tolist()
        runs = list(zip(edges[::2], edges[1::2], strict=True))
        if usable := [(start, stop) for start, stop in runs if stop - start >= fewest]:
            return usable
    if runs:
        raise InputError(
            f"too short: the body is clearly seen for at most {max(stop - start for start, stop in runs)} frames "
            f"in a row at {walk.fps:g} fps, where a walk needs {fewest} ({MIN_SECONDS:g} s)"
        )
    seen = walk.keypoints[..., 2] > preparation.min_confidence
    if not seen.any():
        raise InputError("every joint is missing: the keypoints are all NaN, infinite, zeros or of confidence 0")
    if len(collapsed_frames(walk.keypoints, seen.T)) == len(walk):
        raise InputError("every joint lies on one point, so there is no body to measure")
    raise InputError("the shoulders or the hips are missing in every frame, so there is no body to measure")
