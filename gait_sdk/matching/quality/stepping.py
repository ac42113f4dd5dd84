"""Find the frames in which someone takes steps, from any side and on a treadmill too.

However a standing person sways, the feet stay where they are. So the signal is the vector from one ankle to the
other. Points are complex numbers, x + iy.
"""

from typing import NamedTuple

import numpy as np

from gait_sdk.matching.quality.filters import RATE, STRIDE, moving_mean, without_spikes

SURE = 0.25  # of the best confidence in the track: below it, the estimator is guessing at a hidden joint
MIN_LEG_CONFIDENCE = 0.42  # of the best, on average over knees and ankles
MIN_SEEN = 0.35  # share of a stride in which each ankle must show; from the side, the near leg hides the far one

MIN_SWING = 0.025  # of the height from ankles to shoulders
# Quick steps look like jitter. They still stand out by their size, or by their stride, which is half as quick.
MAX_JITTER, MIN_STRIDE_TO_JITTER = 0.04, 2.5
MIN_SWING_TO_TRUNK = 1.8
# A swing that is not plainly beyond the trunk's may be drifting ankles. In a step, the knees go with them.
PLAIN_SWING_TO_TRUNK, MIN_KNEE_CORRELATION, CORRELATED_FRAMES = 4.0, 0.3, 45
MIN_LEG_TO_LEG = 0.3  # the swing of one, over that of the other

# A walker always has one leg nearly straight. From the side, a bent one shows as an angle. From ahead, its thigh looks
# short, and its knee goes up and down as far as the foot.
MAX_BEND = np.radians(40)
FULL_THIGH, FOLDED_THIGH = 0.9, 0.6  # shins
KNEE_SWING, PEDALLING_KNEE_SWING = 0.55, 0.85  # of the ankles'
MIN_LEG = 1.0  # trunks
MAX_ROUNDNESS = 0.115  # heights: the spread of the ankles across their main line, which pedals turn into a circle

_LONGEST_STEP = 0.8  # heights
_JOINTS = [5, 6, 11, 12, 13, 14, 15, 16]
_SHOULDERS, _HIPS, _KNEES, _ANKLES = np.eye(8).reshape(4, 2, 8)
_SPINE_NOISE = 2**0.5  # its ends are means of two joints, which makes it this much steadier than a pair
_VECTORS = np.array(
    [
        *(left - right for left, right in (_HIPS, _SHOULDERS)),
        _SPINE_NOISE * (_HIPS - _SHOULDERS).mean(0),
        *(left - right for left, right in (_ANKLES, _ANKLES, _KNEES)),
        *(_ANKLES - _HIPS),
        *(_KNEES - _HIPS),
        *(_ANKLES - _KNEES),
        (_HIPS - _SHOULDERS).mean(0),
        _HIPS.mean(0),
    ],
    complex,
).T.copy()
_TRUNK, _FEET, _STRIDES, _KNEE, _LEGS = slice(0, 3), 3, 4, 5, slice(6, 8)
_THIGHS, _SHINS, _SPINE, _PLACE = slice(8, 10), slice(10, 12), 12, 13
_DOUBLED, _SWINGING = slice(0, 4), slice(0, 8)
_HEIGHT = np.zeros((14, 1))
_HEIGHT[_LEGS], _HEIGHT[_SPINE] = 0.5, 1


class Movement(NamedTuple):
    """What the body does around each of T frames at RATE."""

    legs_show: np.ndarray  # bool [T]
    upright: np.ndarray  # bool [T]: not crouching, sitting or pedalling
    stepping: np.ndarray  # bool [T]: both feet swing, by more than the estimator's noise explains
    ankles: np.ndarray  # complex [T,2], as `rhythm` takes them, in heights
    hips: np.ndarray  # complex [T]
    spine: np.ndarray  # complex [T], downwards


def movement(keypoints: np.ndarray, fps: float) -> Movement:
    joints, confidence = _legs_and_trunk(keypoints, fps)
    vectors = joints.dot(_VECTORS)
    lengths = np.abs(vectors) + 1e-6
    signals = vectors[:, _SWINGING] / moving_mean(lengths.dot(_HEIGHT), STRIDE)
    # With its angle doubled, a vector is the same when the estimator swaps left and right.
    signals[:, _DOUBLED] *= vectors[:, _DOUBLED] / lengths[:, _DOUBLED]
    steady = without_spikes(signals)
    smooth = moving_mean(steady, 3)
    swings = smooth - moving_mean(smooth, STRIDE)
    jitters = (signals - moving_mean(signals, 3))[:, _FEET : _STRIDES + 1]

    bends = vectors[:, _SHINS] * vectors[:, _THIGHS].conj()
    bends = np.abs(np.arctan2(bends.imag, bends.real))
    thigh = np.add(*lengths[:, _THIGHS].T) / np.add(*lengths[:, _SHINS].T)
    folded = np.minimum(*bends.T) / MAX_BEND + np.maximum(FULL_THIGH - thigh, 0) / (FULL_THIGH - FOLDED_THIGH)
    leg = np.maximum(*lengths[:, _LEGS].T) - MIN_LEG * lengths[:, _SPINE]
    squared = np.square(swings[:, _STRIDES])
    posture = np.array([np.minimum(folded, 2), leg, np.abs(squared), squared.real, squared.imag]).T
    # The root keeps a few wild frames from setting the usual size of a swing.
    sizes = np.sqrt(np.abs(np.concatenate([swings, jitters], 1)))
    means = moving_mean(np.concatenate([sizes, posture, confidence[:, 4:], confidence[:, 6:] > SURE], 1), STRIDE).T

    hips, shoulders, spine, feet, strides, knees, left, right, jitter, stride_jitter = np.square(means[:10])
    folded, leg, spread, cosine, sine = means[10:15]
    legs_show = (means[15:19].sum(0) >= 4 * MIN_LEG_CONFIDENCE) & (np.minimum(means[19], means[20]) >= MIN_SEEN)
    folded = folded + np.maximum(knees / (strides + MIN_SWING) - KNEE_SWING, 0) / (PEDALLING_KNEE_SWING - KNEE_SWING)
    upright = (folded < 1) & (leg > 0) & (spread - np.hypot(cosine, sine) < 2 * MAX_ROUNDNESS**2)
    # Of hips, shoulders and spine at least one holds still, and shows the noise that is too slow to count as jitter.
    trunk = np.minimum(np.minimum(hips, shoulders), spine)
    stepping = feet > np.maximum(MIN_SWING_TO_TRUNK * trunk, MIN_SWING)
    stepping &= (feet > np.minimum(jitter, MAX_JITTER + jitter / 3)) | (strides > MIN_STRIDE_TO_JITTER * stride_jitter)
    stepping &= np.minimum(left, right) > MIN_LEG_TO_LEG * np.maximum(left, right)
    if np.count_nonzero(faint := stepping & (feet < PLAIN_SWING_TO_TRUNK * trunk)):
        stepping &= ~faint | _knees_follow(swings[:, _STRIDES], swings[:, _KNEE])
    ankles = np.array([np.minimum(np.abs(signals[:, _STRIDES]), _LONGEST_STEP), steady[:, _STRIDES]]).T
    return Movement(legs_show, upright, stepping, ankles, vectors[:, _PLACE], vectors[:, _SPINE])


def _legs_and_trunk(keypoints: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """[T,17,3] → positions [T',8] at RATE with gaps bridged, and confidences as shares of the best one."""
    picked = (np.arange(max(3, round(len(keypoints) / fps * RATE))) * (fps / RATE) + 0.5).astype(np.intp)
    chosen = keypoints.take(picked, 0, mode="clip").take(_JOINTS, 1).astype(float)
    joints = np.ascontiguousarray(chosen[..., :2]).view(complex)[..., 0]
    confidence = chosen[..., 2] / keypoints[..., 2].max()
    seen = confidence > SURE
    if np.count_nonzero(seen) < seen.size:
        if not (ever := seen.any(0)).all():
            seen = seen | (~ever & (confidence > 0))
            twins = np.arange(8) ^ ~seen.any(0)  # stand in for joints that never show
            joints, seen = joints.take(twins, 1), seen.take(twins, 1)
        if seen.any():
            # One axis holds all joints, so far apart that none pulls on the next.
            times = picked + 1e12 * np.arange(8)[:, None]
            joints = np.interp(times.T, times[seen.T], joints.T[seen.T])
    return joints, confidence


def _knees_follow(ankles: np.ndarray, knees: np.ndarray) -> np.ndarray:
    products = np.array([ankles, ankles, knees]) * np.array([knees, ankles, knees]).conj()
    both, of_ankles, of_knees = moving_mean(products.real.T.copy(), CORRELATED_FRAMES).T
    return both > MIN_KNEE_CORRELATION * np.sqrt(np.abs(of_ankles * of_knees))
