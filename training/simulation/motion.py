"""Recorded 3D walks, kept end to end as in their `.npz` files."""

import os
import zipfile
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gait_sdk.errors import GaitError


@dataclass(frozen=True)
class Motion:
    """People walking on the spot, in metres: x forward, y up, z to their right."""

    joints: Tensor  # [frames, 17, 3]
    length: np.ndarray  # per walk, as are the next two
    subject: np.ndarray
    recording: np.ndarray
    fps: float

    def walks(self) -> tuple[Tensor, ...]:
        return self.joints.split(self.length.tolist())

    def select(self, keep: np.ndarray) -> "Motion":
        """The walks where `keep` is true."""
        frames = torch.from_numpy(np.repeat(keep, self.length))
        return Motion(self.joints[frames], self.length[keep], self.subject[keep], self.recording[keep], self.fps)


def load_motion(path: str | os.PathLike[str]) -> Motion:
    try:
        with np.load(path, allow_pickle=False) as file:
            joints = torch.from_numpy(file["joints_mm"].astype(np.float32) / 1000)
            motion = Motion(joints, file["length"], file["subject"], file["recording"], float(file["fps"]))
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise GaitError(f"{path} is not a set of 3D walks: {error}") from error
    length = motion.length
    if length.ndim != 1 or length.dtype.kind not in "iu" or not length.size or length.min() < 2:
        raise GaitError(f"{path}: 'length' must give each walk's number of frames, 2 or more")
    if joints.shape != (length.sum(), 17, 3) or not length.shape == motion.subject.shape == motion.recording.shape:
        raise GaitError(f"{path}: 'joints_mm' must be [frames, 17, 3], with a length, subject and recording per walk")
    if not joints.isfinite().all() or not 0 < motion.fps < np.inf:
        raise GaitError(f"{path}: the joints must be finite, and 'fps' above 0")
    return motion
