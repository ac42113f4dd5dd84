"""Many labelled walks, end to end in one array."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from gait_sdk.poses.sequence import PoseSequence


@dataclass(frozen=True, eq=False)
class WalkSet:
    """Walk i is `keypoints[offsets[i] : offsets[i] + lengths[i]]`. Every other field has one entry per walk."""

    keypoints: np.ndarray  # float32 [frames,17,3] as the estimator wrote them; read-only, usually memory-mapped
    offsets: np.ndarray
    lengths: np.ndarray
    fps: np.ndarray
    name: np.ndarray  # text: where the walk is in the source
    subject: np.ndarray  # text
    view: np.ndarray  # text: degrees or a camera's name; "" if unknown
    condition: np.ndarray  # text; "" if unknown
    in_gallery: np.ndarray
    is_probe: np.ndarray

    @classmethod
    def of(cls, walks: Sequence[PoseSequence], subject: ArrayLike, view: ArrayLike, condition: ArrayLike) -> "WalkSet":
        """In memory, and with no roles."""
        lengths = np.array([len(walk.keypoints) for walk in walks])
        return cls(
            np.concatenate([walk.keypoints for walk in walks]),
            lengths.cumsum() - lengths,
            lengths,
            np.array([walk.fps for walk in walks]),
            np.array([f"walk {number}" for number in range(len(walks))]),
            *(np.asarray(labels).astype(str) for labels in (subject, view, condition)),
            *np.zeros((2, len(walks)), bool),
        )

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: int) -> PoseSequence:
        return PoseSequence(self.frames(index), float(self.fps[index]), source=str(self.name[index]))

    def frames(self, index: int) -> np.ndarray:
        """One walk's [T,17,3], not copied."""
        return np.asarray(self.keypoints[self.offsets[index] : self.offsets[index] + self.lengths[index]])

    def select(self, which: np.ndarray) -> "WalkSet":
        """The walks at these indices, or under this mask. The keypoints are shared."""
        return replace(self, **{name: getattr(self, name)[which] for name in PER_WALK})

    @property
    def people(self) -> np.ndarray:
        return np.unique(self.subject)


PER_WALK = tuple(field.name for field in fields(WalkSet) if field.name != "keypoints")
