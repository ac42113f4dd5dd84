"""3D walks as a 2D test set: the middle of each walk, from seeded cameras at CASIA-B's 11 views."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.rng import Rng
from training.simulation.camera import Cameras
from training.simulation.motion import load_motion
from training.simulation.studio import JITTER

VIEWS = tuple(range(0, 181, 18))
SECONDS = 2.0


def middle(walk: Tensor, fps: float) -> Tensor:
    frames = max(2, round(SECONDS * fps))
    return walk[max(0, (len(walk) - frames) // 2) :][:frames]


def with_confidence(pixels: Tensor) -> np.ndarray:
    return torch.cat([pixels, torch.ones_like(pixels[..., :1])], -1).numpy()


def film_motion(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a packed 2D set. Distance, height and zoom differ per clip, so size says nothing of the person."""
    motion, rng = load_motion(path), Rng(0)
    fps = motion.fps
    clips = []
    for walk in motion.walks():
        joints = middle(walk, fps).expand(len(VIEWS), -1, -1, -1)
        cameras = Cameras.studio(torch.tensor(VIEWS), rng)
        clips += list(with_confidence(cameras.film(joints + JITTER * rng.normal(*joints.shape), fps)))
    return {
        "keypoints": np.concatenate(clips),
        "length": np.array([len(clip) for clip in clips]),
        "subject": np.repeat(motion.subject, len(VIEWS)),
        "view": np.tile(VIEWS, len(motion.length)),
        "in_gallery": np.repeat(_earlier_recordings(motion.subject, motion.recording), len(VIEWS)),
        "fps": np.array(fps),
    }


def _earlier_recordings(subject: np.ndarray, recording: np.ndarray) -> np.ndarray:
    """The first half of each person's recordings. Walks of one recording are never on both sides."""
    earlier = np.zeros(len(subject), bool)
    for person in np.unique(subject):
        own = subject == person
        recordings = np.unique(recording[own])
        earlier[own] = np.isin(recording[own], recordings[: max(1, len(recordings) // 2)])
    return earlier
