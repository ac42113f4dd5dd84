"""Generating a walk's other views, frame for frame."""

import numpy as np

from gait_sdk.engines import Engine
from gait_sdk.errors import GaitError
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.prepare import clean_stretches, cut_windows
from gait_sdk.prepare.resampling import frame_step, sample_at
from gait_sdk.prepare.windows import join_windows

BLOCK = 128  # windows generated at once


def generate_views(generator: Engine, sequence: PoseSequence) -> np.ndarray:
    """float32 [views, T, 17, 2] at the walk's own rate. Frames that cleaning drops repeat a neighbouring pose."""
    preparation = generator.info.preparation
    step = frame_step(sequence.fps, preparation.fps)
    views = np.empty((len(generator.info.views), len(sequence), 17, 2), np.float32)
    stretches = clean_stretches(sequence, preparation)
    for stretch in stretches:
        frames = _generate(generator, stretch.poses)
        positions = np.arange(stretch.stop - stretch.start) / step
        for index, view in enumerate(views):
            view[stretch.start : stretch.stop] = (
                frames[:, index] if step == 1 else sample_at(frames[:, index], positions)
            )
    views[:, : stretches[0].start] = views[:, stretches[0].start, None]
    for stretch, resumes in zip(stretches, [later.start for later in stretches[1:]] + [len(sequence)], strict=True):
        views[:, stretch.stop : resumes] = views[:, stretch.stop - 1, None]
    if not np.isfinite([views.min(), views.max()]).all():
        raise GaitError("the generator gave no finite views: the keypoints are no body, or the model is damaged")
    return views


def _generate(generator: Engine, walk: np.ndarray) -> np.ndarray:
    """A cleaned walk [T, 17, 3] to [T, views, 17, 2]."""
    preparation = generator.info.preparation
    clips = cut_windows(walk, preparation)
    blocks = (generator.run(clips[start : start + BLOCK]) for start in range(0, len(clips), BLOCK))
    frames = np.zeros((len(walk), len(generator.info.views), 17, 2), np.float32)
    join_windows((views.swapaxes(0, 1) for block in blocks for views in block), frames, preparation.window)
    return frames
