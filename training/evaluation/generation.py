"""Generated views against real ones: the joint error where the truth is known, and an example to look at."""

from dataclasses import dataclass, replace

import numpy as np

from gait_sdk.poses.skeletons import ANKLES, HIPS, KNEES, SHOULDERS
from gait_sdk.prepare import clean_walk
from gait_sdk.sdk import GaitSDK
from training.datasets import Dataset, WalkSet
from training.evaluation.bootstrap import Estimate, estimate, resample_people

MOST_WALKS = 128  # each is generated from every view


@dataclass(frozen=True)
class JointError:
    """Mean distance in mm to the true target view, with the hips centred, over all pairs of different views."""

    walks: int
    generated: Estimate
    unchanged: Estimate  # the source walk left as it is
    gain: Estimate  # unchanged minus generated, person by person


@dataclass(frozen=True, eq=False)
class Example:
    """Poses [17,2] of one person."""

    views: tuple[float, ...]
    source_view: str
    source: np.ndarray
    generated: list[np.ndarray]
    real: list[np.ndarray | None]
    aligned: bool  # whether the real poses show the same moment, or other walks


def compare_3d(sdk: GaitSDK, dataset: Dataset) -> tuple[JointError, Example]:
    """Films each walk from every one of the model's views at once, with one level camera and no noise."""
    import torch

    from training.datasets.filming import middle, with_confidence
    from training.simulation.camera import HIP_HEIGHT, Cameras
    from training.simulation.motion import load_motion

    motion = load_motion(dataset.source)
    fps, count = motion.fps, len(sdk.views)
    cameras = replace(Cameras.level(torch.tensor(sdk.views)), speed=torch.zeros(count))
    millimetres = 1000 * float(torch.hypot(cameras.distance, cameras.height - HIP_HEIGHT)[0] / cameras.focal[0])
    # With a single view, the only pair is that view with itself.
    pairs = ~np.eye(count, dtype=bool) | (count == 1)
    long_enough = np.flatnonzero(motion.length >= np.median(motion.length) / 2)
    chosen, walks = long_enough[:: -(-len(long_enough) // MOST_WALKS)], motion.walks()
    errors = np.empty((len(chosen), 2))
    for row, index in enumerate(chosen):
        clips = with_confidence(cameras.film(middle(walks[index], fps).expand(count, -1, -1, -1), fps))
        truth = centred(clips[..., :2])
        generated = centred(np.stack([sdk.generate_views(clip, fps) for clip in clips]))
        for column, guess in enumerate((generated, truth[:, None])):
            errors[row, column] = millimetres * np.linalg.norm(guess - truth, axis=-1).mean((2, 3))[pairs].mean()

    person = np.unique(motion.subject[chosen], return_inverse=True)[1]
    weights = resample_people(int(person.max()) + 1)[:, person]
    made, left = (weights @ errors / weights.sum(1, keepdims=True)).T
    side = int(np.abs(np.array(sdk.views) - 90).argmin())
    frame = _longest_stride(truth[side])
    example = Example(
        sdk.views,
        f"{sdk.views[side]:g}",
        truth[side, frame],
        list(generated[side, :, frame]),
        list(truth[:, frame]),
        True,
    )
    return JointError(len(chosen), estimate(made), estimate(left), estimate(left - made)), example


def example_2d(sdk: GaitSDK, dataset: Dataset, walks: WalkSet) -> Example:
    """A side-on walk of the first person, beside that person's other walks. Each shows its longest stride."""
    own = walks.select(walks.subject == walks.subject[0])
    angles = np.array([*dataset.angles, np.nan])[dataset.view_index(own)]
    preparation = sdk.info.preparation

    def cleaned(index: int) -> np.ndarray:
        return clean_walk(own[index], preparation)[: 4 * preparation.window]

    def real(view: float) -> np.ndarray | None:
        if view not in angles:
            return None
        poses = centred(cleaned(int((angles == view).argmax()))[..., :2])
        return poses[_longest_stride(poses)]

    side = int(np.nan_to_num(np.abs(angles - 90), nan=360).argmin())
    source = cleaned(side)
    generated, frame = centred(sdk.generate_views(source, preparation.fps)), _longest_stride(source[..., :2])
    pose = centred(source[frame, :, :2])
    return Example(sdk.views, str(own.view[side]), pose, list(generated[:, frame]), list(map(real, sdk.views)), False)


def centred(poses: np.ndarray) -> np.ndarray:
    return poses - poses[..., HIPS, :].mean(-2, keepdims=True)


def body_size(poses: np.ndarray) -> np.ndarray:
    """Torso plus leg, of [...,17,2]."""
    middles = np.stack([poses[..., pair, :].mean(-2) for pair in (SHOULDERS, HIPS, KNEES, ANKLES)])
    return np.maximum(np.linalg.norm(np.diff(middles, axis=0), axis=-1).sum(0), 1e-6)


def _longest_stride(poses: np.ndarray) -> int:
    """Among the middle half of the frames, since a walker may be half out of the picture at the ends."""
    first = len(poses) // 4
    poses = poses[first : len(poses) - first]
    stride = np.linalg.norm(np.diff(poses[:, ANKLES], axis=1)[:, 0], axis=-1) / body_size(poses)
    return first + int(stride.argmax())
