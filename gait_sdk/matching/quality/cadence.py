"""Steps a second, from a least-squares periodogram of the vector between the ankles."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gait_sdk.matching.quality.filters import RATE

CADENCES = (0.7, 3.1)  # steps a second, from a frail walker's to a toddler's

_OCTAVE = 24  # frequencies
_FREQUENCIES = 0.15 * 2 ** (np.arange(5 * _OCTAVE + 10) / _OCTAVE)  # to 6.2 a second
# A walker who turns adds a slow rhythm, and swapped legs a quick one. So a human cadence is preferred.
_PENALTY = np.array([0.45, 0, 0.4])[np.digitize(_FREQUENCIES, CADENCES)][_OCTAVE + 1 : -1]
_SEGMENT = 72  # frames: a longer walk is taken in overlapping parts, since its pace drifts


class Rhythm(NamedTuple):
    cadence: float
    clarity: float  # the share of the ankles' movement that it explains


def rhythm(ankles: np.ndarray) -> Rhythm:
    """`ankles` is complex [T,2]: the vector's length, and the vector.

    The first repeats with each step, even where the estimator swaps left and right. The second repeats with each
    stride, even from the front.
    """
    frames = min(len(ankles), _SEGMENT)
    if len(ankles) > frames:
        starts = np.linspace(0, len(ankles) - frames, 2 * len(ankles) // frames).astype(int)
        ankles = ankles[np.arange(frames)[:, None] + starts]
    signals = np.ascontiguousarray(ankles).view(float).reshape(frames, -1)
    squares = np.square(_basis(frames).dot(signals))
    power = squares.dot(_which_signal(signals.shape[1]))
    count = len(_FREQUENCIES)
    shares = (power[:count] + power[count : 2 * count]) / (power[2 * count :].sum(0) + 1e-12)
    fit = shares[_OCTAVE:, 0] + shares[:-_OCTAVE, 1]
    peaks = fit[1:-1] >= np.maximum(fit[:-2], fit[2:])
    peaks[0] = True  # anything slower ends here
    peak = int(np.where(peaks, fit[1:-1] - _PENALTY, -1).argmax()) + 1
    before, best, after = fit[peak - 1 : peak + 2].tolist()
    offset = (after - before) / max(2 * (2 * best - before - after), 2 * abs(after - before), 1e-12)
    return Rhythm(float(_FREQUENCIES[peak + _OCTAVE] * 2 ** (offset / _OCTAVE)), best / 2)


@lru_cache(_SEGMENT)
def _basis(frames: int) -> np.ndarray:
    """Rows: an orthonormal cosine and sine for each frequency, then the signal itself. All are without the mean."""
    angles = 2 * np.pi / RATE * _FREQUENCIES[:, None] * (np.arange(frames) - (frames - 1) / 2)
    rows = np.concatenate([np.cos(angles), np.sin(angles), np.eye(frames)])  # even and odd, and so orthogonal
    rows -= rows.mean(1, keepdims=True)
    rows[:-frames] /= np.linalg.norm(rows[:-frames], axis=1, keepdims=True)
    return rows


@lru_cache(8)
def _which_signal(columns: int) -> np.ndarray:
    return np.eye(2)[np.arange(columns) // 2 % 2]
