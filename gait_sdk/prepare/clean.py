"""Cleaning a walk: junk frames go, gaps are filled or cut out, and what is left takes the model's frame rate."""

from dataclasses import dataclass

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import ANKLES, HIPS, KNEES, SHOULDERS
from gait_sdk.prepare.frames import collapsed_frames, flawless, showing, unsure_frames
from gait_sdk.prepare.gaps import bridge_gaps, guess_joints
from gait_sdk.prepare.resampling import frame_step, resample

MIN_SECONDS = 0.5
MIN_FRAMES = 3
MAX_HOURS = 12
MIN_FPS = 1.0
MAX_GAP_SECONDS = 0.3  # about half a step: a straight line across more would cut out a swing of the leg


@dataclass(frozen=True)
class Stretch:
    """An unbroken part of a walk: its frames `start` to `stop`, as float32 [T', 17, 3] at the model's rate."""

    start: int
    stop: int
    poses: np.ndarray


def clean_walk(sequence: PoseSequence, preparation: Preparation) -> np.ndarray:
    """The walk's longest stretch, float32 [T', 17, 3]. It may share memory with `sequence`."""
    return max((stretch.poses for stretch in clean_stretches(sequence, preparation)), key=len)


def clean_stretches(sequence: PoseSequence, preparation: Preparation) -> list[Stretch]:
    """Every usable stretch, in order. A long gap ends one, so no walking is invented and no window spans a jump."""
    poses, fps = sequence.keypoints, sequence.fps
    check_length(len(poses), fps)
    step = frame_step(fps, preparation.fps)
    if flawless(poses[None], preparation)[0]:
        return [Stretch(0, len(poses), resample(poses, step))]

    poses = poses.copy()
    known = bridge_gaps(poses, _trusted_joints(poses, preparation), max(1, int(MAX_GAP_SECONDS * fps)))
    stretches = []
    for start, stop in _usable_runs(known, fps):
        if not known[start:stop].all():
            guess_joints(poses[start:stop], known[start:stop])
        stretches.append(Stretch(start, stop, resample(poses[start:stop], step)))
    return stretches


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


def _trusted_joints(poses: np.ndarray, preparation: Preparation) -> np.ndarray:
    seen = poses[..., 2] > preparation.min_confidence
    if not seen.any():
        raise GaitError("every joint is missing: the keypoints are all NaN, infinite, zeros or of confidence 0")
    collapsed = collapsed_frames(poses, seen)
    if collapsed.all():
        raise GaitError("every joint lies on one point, so there is no body to measure")
    seen[collapsed] = False
    seen[unsure_frames(poses[..., 2], seen, preparation)] = False
    return seen


def _usable_runs(known: np.ndarray, fps: float) -> list[tuple[int, int]]:
    """The long enough runs of frames that show the whole body or, failing that, as far down as any does."""
    for pairs in ((SHOULDERS, HIPS, KNEES, ANKLES), (SHOULDERS, HIPS, KNEES), (SHOULDERS, HIPS)):
        shown = np.zeros(len(known) + 2, bool)
        shown[1:-1] = showing(known, *pairs)
        edges = np.flatnonzero(shown[1:] != shown[:-1]).tolist()
        runs = list(zip(edges[::2], edges[1::2], strict=True))
        if usable := [(start, stop) for start, stop in runs if stop - start >= _fewest_frames(fps)]:
            return usable
    if not runs:
        raise GaitError("the shoulders or the hips are missing in every frame, so there is no body to measure")
    raise GaitError(
        f"too short: the body is clearly seen for at most {max(stop - start for start, stop in runs)} frames in a row "
        f"at {fps:g} fps, where a walk needs {_fewest_frames(fps)} ({MIN_SECONDS:g} s)"
    )
