"""Cutting a cleaned walk into the network's overlapping windows, and joining per-frame results again."""

from collections.abc import Iterable

import numpy as np

from gait_sdk.model.preparation import Preparation


def window_starts(frames: int, window: int) -> list[int]:
    """Evenly spread from the first frame to the last, at most half a window apart."""
    spare = frames - window
    if spare <= 0:
        return [0]
    hops = -(-spare // (window // 2))
    return [spare * hop // hops for hop in range(hops + 1)]


def take_window(walk: np.ndarray, start: int, window: int) -> np.ndarray:
    """[window, 17, 3] from `walk`, padded as `Preparation` describes. A view, if it needs no padding."""
    if start + window <= len(walk):
        return walk[start : start + window]
    clip = walk.take(np.arange(start, start + window), axis=0, mode="clip")
    clip[len(walk) - start :, :, 2] = 0
    return clip


def cut_windows(walk: np.ndarray, preparation: Preparation) -> np.ndarray:
    """A cleaned walk [T, 17, 3] as float32 [W, window, 17, 3]."""
    starts = window_starts(len(walk), preparation.window)
    return np.array([take_window(walk, start, preparation.window) for start in starts], np.float32)


def join_windows(results: Iterable[np.ndarray], joined: np.ndarray, window: int) -> None:
    """Undo `cut_windows` for one result [window, ...] per window, into zeroed `joined` [T, ...]. Overlaps fade."""
    ramp = np.minimum(np.arange(window) + 1, window - np.arange(window)).astype(np.float32)
    ramp = ramp.reshape(-1, *[1] * (joined.ndim - 1))
    total = np.zeros((len(joined), *ramp.shape[1:]), np.float32)
    for start, result in zip(window_starts(len(joined), window), results, strict=True):
        joined[start : start + window] += (ramp * result)[: len(joined)]
        total[start : start + window] += ramp[: len(joined)]
    joined /= total
