"""Simulated walks in the forms that users bring."""

import numpy as np

from gait_sdk.model.demo_walks import load_demo_walks


def walks(count: int, frames: int = 120) -> np.ndarray:
    """float32 [count, frames, 17, 3] at 30 fps. The bundled walks repeat as often as it takes."""
    source = np.stack([np.resize(walk.poses.keypoints, (frames, 17, 3)) for walk in load_demo_walks()[:count]])
    return source[np.arange(count) % len(source)]


def ragged(count: int) -> list[np.ndarray]:
    lengths = np.random.default_rng(0).integers(30, 121, count)
    return [walk[:length] for walk, length in zip(walks(count), lengths, strict=True)]


def with_gaps(poses: np.ndarray) -> np.ndarray:
    """As OpenPose sees a walk from the side: no far ear, and 5% of the other joints lost."""
    lost = np.random.default_rng(0).random(poses.shape[:-1]) < 0.05
    lost[..., 4] = True
    return np.where(lost[..., None], np.float32(0), poses)
