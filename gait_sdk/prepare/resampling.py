"""Changing a walk's frame rate."""

import numpy as np

RATE_TOLERANCE = 0.002  # 29.97 is 30


def frame_step(fps: float, target_fps: float) -> float:
    """How many frames at `fps` pass in one frame at `target_fps`."""
    step = fps / target_fps
    return 1.0 if abs(step - 1) < RATE_TOLERANCE else step


def resample(frames: np.ndarray, step: float) -> np.ndarray:
    """[T, 17, C] taken every `step` frames, from the first on."""
    if step == 1:
        return frames
    return sample_at(frames, np.arange(int((len(frames) - 1) / step + 1e-6) + 1) * step)


def sample_at(frames: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """[T, 17, C] interpolated at fractional frame numbers from 0 up. Beyond the end, the last frame holds.

    Between two frames in which the legs have changed sides, the nearer one is taken: a blend would draw them together.
    """
    whole = positions.astype(np.intp)
    share = (positions - whole).astype(np.float32)
    apart = (frames[:, 13::2, :2] - frames[:, 14::2, :2]).reshape(-1, 4)
    alike = np.einsum("ij,ij->i", apart.take(whole, axis=0, mode="clip"), apart.take(whole + 1, axis=0, mode="clip"))
    share = np.where(alike < 0, share.round(), share)[:, None, None]
    # As a weighted sum and not a difference, which could round a small confidence to 0.
    result = frames.take(whole, axis=0, mode="clip")
    result *= 1 - share
    following = frames.take(whole + 1, axis=0, mode="clip")
    following *= share
    result += following
    return result
