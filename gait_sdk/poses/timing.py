"""From frame numbers and clocks, which skip, stall and jitter, to frames at an even rate."""

from typing import Literal, NamedTuple

import numpy as np

from gait_sdk.errors import InputError

MAX_FRAME_NUMBER = 10**15  # exact in the float64 that JSON and CSV numbers pass through

_RATES = (1.5, 250)  # less than 1,000 apart, so that at most one unit of time fits
_TOLERANCE = 0.05
_STALL = 4  # usual steps


class Clock(NamedTuple):
    times: np.ndarray
    tick: float | None  # in seconds, where the file says
    # A clock may have run while the frames were filmed, or while they were processed. One that is `declared` with its
    # unit, or was written `live`, gives the rate. A `dated` one does if it is steady, and a `bare` one never.
    kind: Literal["declared", "live", "dated", "bare"]


def nearest_frames(times: np.ndarray) -> np.ndarray:
    """Whole frame numbers for times that are counted in frames. No two times share one."""
    moments, which = np.unique(times.clip(max=MAX_FRAME_NUMBER), return_inverse=True)
    order = np.arange(len(moments))
    return (np.maximum.accumulate(np.rint(moments).astype(np.int64) - order) + order)[which]


def is_even(steps: np.ndarray, share: float = 0.9, tolerance: float = 0.1) -> bool:
    """Whether most steps are the usual one, give or take rounding."""
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(np.abs(steps - usual) <= tolerance * usual) >= share)


def place_in_time(
    frames: np.ndarray | None, clock: Clock | None, stored: float | None, given: float | None
) -> tuple[np.ndarray, float | None]:
    """One video's frame numbers, and its rate if the file tells it. Frame numbers place poses where there are any."""
    if clock is None:
        return frames, stored  # type: ignore[return-value]
    period, is_steady = _period(frames, clock.times)
    fitting = (tick for tick in (1, 1e-3, 1e-6, 1e-9) if _RATES[0] * tick * period <= 1 <= _RATES[1] * tick * period)
    tick, is_numbered = clock.tick or next(fitting, None), frames is not None
    if frames is None:
        frames = nearest_frames((clock.times - clock.times.min()) / (period or 1))
    if not period or not tick or not (rate := round(1 / (period * tick), 3)):
        return frames, stored
    stated, gives_rate = stored or given, clock.kind in ("declared", "live") or (clock.kind == "dated" and is_steady)
    if not stated or abs(stated / rate - 1) <= _TOLERANCE:
        return frames, stored or (rate if gives_rate else None)
    if is_numbered and not is_steady and (stored or clock.kind != "declared"):
        return frames, stored  # the clock ran while the frames were processed
    is_every_nth = not is_numbered and is_steady and abs(round(stated / rate, 0) * rate / stated - 1) < _TOLERANCE / 2
    if stored or is_every_nth:
        return frames, rate
    advice = "leave out fps" if gives_rate else f"give fps={rate:g}"
    raise InputError(f"the time column gives {rate:g} fps, not {stated:g}: {advice}, or remove that column")


def _period(frames: np.ndarray | None, times: np.ndarray) -> tuple[float, bool]:
    """The time from one frame to the next, leaving out stalls and jumps, and whether the clock is steady."""
    known, is_coarse = np.abs(times) < 1e30, False
    if frames is None:
        steps = np.diff(np.unique(times[known]))
        counts = np.maximum(np.rint(steps / np.median(steps)), 1) if len(steps) else steps
    else:
        numbers, first = np.unique(frames[known], return_index=True)
        moments = times[known][first]
        changes = np.flatnonzero(np.diff(moments)) + 1
        is_coarse = len(changes) < 0.9 * (len(moments) - 1)  # it shows the same time for several frames
        changes = changes if is_coarse or not len(changes) else np.r_[0, changes]
        steps, counts = np.diff(moments[changes]), np.diff(numbers[changes])
    if not (steps > 0).any():
        return 0.0, False
    each = steps / counts
    usual = np.median(each[each > 0])
    near = np.abs(each - usual) <= 0.4 * usual
    # Rounded to a hundredth of a second, a steady clock's steps take a few values that lie far apart.
    is_steady = not is_coarse and (
        is_even(each) or bool(near.mean() > 0.9 and len(np.unique(each[near].round(6))) <= 3)
    )
    kept = near if is_steady else (each > 0) & (each < _STALL * usual)
    return float(steps[kept].sum() / counts[kept].sum()), is_steady


def skipped_frames(frames: np.ndarray, fps: float, min_fps: float) -> int:
    """How many frames in a row were left out on purpose, where only every second or third was saved."""
    steps = np.diff(np.unique(frames[:100_000]))
    if len(steps) < 4 or np.mean(steps > 1) < 0.5:
        return 0
    usual = int(np.ceil(np.median(steps)))
    if usual > 1 and fps / usual < min_fps - 0.1 and is_even(steps, 0.8, 0.4) and len(steps) >= 8:
        raise InputError(
            f"the poses are {usual} frames apart, which at {fps:g} fps is {fps / usual:.2g} a second, and a walk needs "
            f"{min_fps}: save more frames, or check the frame numbers and fps"
        )
    return min(usual, int(fps / min_fps)) if np.mean(np.abs(steps - usual) <= 1) > 0.8 else 0
