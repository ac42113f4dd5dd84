"""What a run learns from, and whom it keeps out of training."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gait_sdk.errors import GaitError
from training.datasets import Dataset, WalkSet
from training.datasets.labels import degrees
from training.datasets.layouts.packed import holds_motion
from training.datasets.provenance import digests
from training.simulation.motion import Motion, load_motion

FEWEST_PEOPLE = 2  # on each side of the split
SPLIT_SEED = 0  # not the run's seed: runs that are compared, or that share a LUGAN, must hold out the same people


@dataclass(frozen=True, eq=False)
class Part:
    """One data set's training people, split into those who are trained on and those who are held out."""

    dataset: Dataset
    walks: WalkSet
    held_out: WalkSet
    motion: Motion | None  # the same people as `walks` in 3D, if cameras are to film them anew at every step
    digest: str

    @property
    def angles(self) -> np.ndarray:
        """Each training walk's view, or NaN."""
        return np.array([*self.dataset.angles, np.nan])[self.dataset.view_index(self.walks)]


def split(datasets: Sequence[Dataset], share: float, film: bool = True) -> list[Part]:
    """Hold out a share of each set's training people, if it has enough. Test people are never touched."""
    parts = [_split(dataset, share, film) for dataset in datasets]
    if len(parts) > 1:
        _refuse_shared_walks(datasets)
    return parts


def parts_2d(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if part.motion is None]


def known_views(parts: Sequence[Part]) -> tuple[float, ...]:
    """The views of the 2D training walks."""
    labels = {part.dataset.views for part in parts_2d(parts) if part.dataset.views}
    if len(labels) > 1 and any(degrees(view) is None for views in labels for view in views):
        raise GaitError("LUGAN cannot match up the views of these sets: name each view's folder by its degrees")
    return tuple(sorted({float(angle) for part in parts_2d(parts) for angle in part.angles if np.isfinite(angle)}))


def _split(dataset: Dataset, share: float, film: bool) -> Part:
    people = dataset.train.people
    if not len(people):
        raise GaitError(f"{dataset.source} holds only test people, and training on them would inflate their scores")
    count = min(max(round(share * len(people)), FEWEST_PEOPLE), len(people) - FEWEST_PEOPLE)
    count = count if share and count >= FEWEST_PEOPLE else 0
    held = np.random.default_rng(SPLIT_SEED).permutation(people)[:count]
    out = np.isin(dataset.train.subject, held)
    walks, motion = dataset.train.select(~out), None
    if film and dataset.layout == "packed" and holds_motion(dataset.source):
        motion = load_motion(dataset.source)
        motion = motion.select(~np.isin(motion.subject.astype(str), held))
    digest = hashlib.sha256(digests(walks).tobytes() if motion is None else motion.joints.numpy().tobytes())
    for labels in (walks.subject, walks.view, walks.fps):
        digest.update(labels.tobytes())
    return Part(dataset, walks, dataset.train.select(out), motion, digest.hexdigest()[:16])


def _refuse_shared_walks(datasets: Sequence[Dataset]) -> None:
    """A walk in two sets would be two people, or a training person and a test or held-out one."""
    every = [np.concatenate([digests(dataset.train), digests(dataset.test)]) for dataset in datasets]
    for later, walks in enumerate(every):
        for earlier in range(later):
            if np.isin(walks, every[earlier]).any():
                sources = f"{datasets[earlier].source} and {datasets[later].source}"
                raise GaitError(f"{sources} hold some of the same walks: give each person once")
