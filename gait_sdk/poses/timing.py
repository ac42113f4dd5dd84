"""From frame numbers and clocks, which skip, stall and jitter, to frames at an even rate."""

from typing import NamedTuple

import numpy as np

from gait_sdk.errors import InputError

MAX_FRAME_NUMBER = 10**15  # exact in the float64 that JSON and CSV numbers pass through

_RATES = (1.5, 250)  # less than 1,000 apart, so that at most one unit of time fits
_TOLERANCE = 0.05
_STALL = 4  # usual steps


class Clock(NamedTuple):
    times: np.ndarray
    tick: float | None  # in seconds, where the file says
    gives_rate: bool  # without it, the caller has to
    binds: bool  # the unit is declared, so even an unsteady clock must agree with the caller


def nearest_frames(times: np.ndarray) -> np.ndarray:
    """Whole frame numbers for times that are counted in frames. No two times share one."""
    moments, which = np.unique(times.clip(max=MAX_FRAME_NUMBER), return_inverse=True)
    order = np.arange(len(moments))
    return (np.maximum.accumulate(np.rint(moments).astype(np.int64) - order) + order)[which]


def is_even(steps: np.ndarray, share: float = 0.9) -> bool:
    """Whether most steps are the usual one, give or take rounding."""
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(np.abs(steps - usual) <= 0.1 * usual) >= share)


def place_in_time(
    frames: np.ndarray | None, clock: Clock | None, stored: float | None, given: float | None
) -> tuple[np.ndarray, float | None]:
    """One video's frame numbers, and its rate if the file tells it. Frame numbers place poses where there are any."""
    if clock is None:
        return frames, stored  # type: ignore[return-value]
    period, is_steady = _period(frames, clock.times)
    ticks = (
        [clock.tick]
        if clock.tick
        else [t for t in (1, 1e-3, 1e-6, 1e-9) if _RATES[0] * t * period <= 1 <= _RATES[1] * t * period]
    )
    is_numbered = frames is not None
    if frames is None:
        frames = nearest_frames((clock.times - clock.times.min()) / (period or 1))
    if not period or not ticks:
        return frames, stored
    rate, stated = round(1 / (period * ticks[0]), 3), stored or given
    if not stated:
        return frames, rate if clock.gives_rate else None
    if abs(stated / rate - 1) <= _TOLERANCE if rate else False:
        return frames, stored or (rate if clock.gives_rate else None)
    if is_numbered and not is_steady and (stored or not clock.binds):
        return frames, stored  # the clock ran while the frames were processed
    skipped = round(stated / rate) if rate else 0
    if stored or (not is_numbered and is_steady and abs(skipped * rate / stated - 1) < _TOLERANCE / 2):
        return frames, rate
    advice = "leave out fps" if clock.gives_rate else f"give fps={rate:g}"
    raise InputError(f"the time column gives {rate:g} fps, not {stated:g}: {advice}, or remove that column")


def _period(frames: np.ndarray | None, times: np.ndarray) -> tuple[float, bool]:
    """The time from one frame to the next, leaving out stalls and jumps, and whether the clock is steady."""
    known = np.isfinite(times) & (np.abs(times) < 1e30)
    if frames is None:
        steps = np.diff(np.unique(times[known]))
        counts = np.maximum(np.rint(steps / np.median(steps)), 1) if len(steps) else steps
    else:
        numbers, first = np.unique(frames[known], return_index=True)
        moments = times[known][first]
        changes = np.flatnonzero(np.diff(moments)) + 1  # a coarse clock shows the same time for several frames
        changes = np.r_[0, changes] if len(changes) == len(moments) - 1 else changes
        steps, counts = np.diff(moments[changes]), np.diff(numbers[changes])
    if not (steps > 0).any():
        return 0.0, False
    each = steps / counts
    usual = np.median(each[each > 0])
    is_steady = is_even(each) or (
        np.mean(np.abs(each - usual) <= 0.4 * usual) > 0.9 and len(np.unique(each.round(6))) <= 4
    )
    kept = (each > 0) & ((np.abs(each - usual) <= 0.4 * usual) if is_steady else (steps < _STALL * usual * counts))
    return (float(steps[kept].sum() / counts[kept].sum()), bool(is_steady)) if kept.any() else (float(usual), False)


def skipped_frames(frames: np.ndarray, fps: float, min_fps: float) -> int:
    """How many frames in a row were left out on purpose, where only every second or third was saved."""
    steps = np.diff(np.unique(frames[:100_000]))
    if len(steps) < 4 or np.mean(steps > 1) < 0.5:
        return 0
    usual = int(np.ceil(np.median(steps)))
    if usual > 1 and fps / usual < min_fps - 0.1 and is_even(steps) and len(steps) >= 8:
        raise InputError(
            f"the poses are {usual} frames apart, which at {fps:g} fps is {fps / usual:.2g} a second, and a walk needs "
            f"{min_fps}: save more frames, or check the frame numbers and fps"
        )
    return min(usual, int(fps / min_fps)) if np.mean(np.abs(steps - usual) <= 1) > 0.8 else 0
