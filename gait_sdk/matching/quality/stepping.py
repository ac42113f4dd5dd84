"""Find the frames in which someone takes steps, from any side and on a treadmill too.

However a standing person sways, the feet stay where they are. So the signal is the vector from one ankle to the
other. Points are complex numbers, x + iy.
"""

import numpy as np

RATE = 15.0  # frames a second at which tracks are judged
STRIDE = 17  # frames, at that rate
MIN_SWING = 0.025  # of the height from ankles to shoulders
MIN_SWING_TO_JITTER = 1.0
MIN_SWING_TO_TRUNK = 1.8
# A swing that is not plainly beyond the trunk's may be drifting ankles. In a step, the knees go with them.
PLAIN_SWING_TO_TRUNK, MIN_KNEE_CORRELATION, CORRELATED_FRAMES = 4.0, 0.3, 45
STRIDE_RATES = (0.25, 2.5)  # a second: those that are looked for
SPINE_NOISE = 2**0.5  # its ends are means of two joints, which makes it this much steadier than a pair


def track_joints(keypoints: np.ndarray, fps: float, sure: float) -> tuple[np.ndarray, np.ndarray]:
    """[T,17,3] → positions [T',17] at RATE with gaps bridged, and confidences as shares of the best one."""
    frames = np.arange(len(keypoints))
    picked = (np.arange(max(3, round(len(frames) / fps * RATE))) * fps / RATE).round().astype(int).clip(0, frames[-1])
    points = keypoints[picked, :, 0] + 1j * keypoints[picked, :, 1]
    confidence = keypoints[picked, :, 2] / keypoints[..., 2].max()
    seen = confidence > sure
    for joint in np.flatnonzero(~seen.all(0) & seen.any(0)):
        known = seen[:, joint]
        points[:, joint] = np.interp(picked, picked[known], points[known, joint])
    return points, confidence


def stepping(joints: np.ndarray) -> np.ndarray:
    """[T,17] → bool [T]: around this frame the feet swing, by more than the estimator's noise explains."""
    left, right = joints[:, [15, 11, 5]], joints[:, [16, 12, 6]]  # ankles, hips, shoulders
    middle, apart = (left + right) / 2, left - right
    height = moving_mean(np.abs(np.diff(middle)).sum(1, keepdims=True), STRIDE) + 1e-6
    apart = np.column_stack([apart, SPINE_NOISE * (middle[:, 2] - middle[:, 1])])
    # With its angle doubled, a vector is the same when the estimator swaps left and right.
    apart = apart**2 / (np.abs(apart) + 1e-6) / height
    smooth = moving_mean(without_spikes(apart), 3)
    swing = _typical(smooth - moving_mean(smooth, STRIDE))
    jitter = _typical(apart - moving_mean(apart, 3))
    # Of hips, shoulders and spine at least one holds still, and shows the noise that is too slow to count as jitter.
    feet, trunk = swing[:, 0], swing[:, 1:].min(1)
    swings = (feet > MIN_SWING) & (feet > MIN_SWING_TO_JITTER * jitter[:, 0]) & (feet > MIN_SWING_TO_TRUNK * trunk)
    return swings & ((feet > PLAIN_SWING_TO_TRUNK * trunk) | (_knee_correlation(joints) > MIN_KNEE_CORRELATION))


def strides_per_second(joints: np.ndarray) -> float:
    """[T,17] → the strongest rhythm of the legs. Where left and right are mixed up, it may be twice the true one."""
    apart, frames = _legs_apart(joints).view(float), np.arange(len(joints))
    size = max(len(joints), 512)
    power = np.square(np.abs(np.fft.rfft(apart - np.vander(frames, 2) @ np.polyfit(frames, apart, 1), size, 0))).sum(1)
    rates = np.fft.rfftfreq(size, 1 / RATE)
    return float(rates[(power * (rates > STRIDE_RATES[0]) * (rates < STRIDE_RATES[1])).argmax()])


def _knee_correlation(joints: np.ndarray) -> np.ndarray:
    """[T,17] → [T]: how well the knees follow the ankles around each frame, from −1 to 1."""
    apart = moving_mean(_legs_apart(joints), 3)
    ankles, knees = (apart - moving_mean(apart, STRIDE)).T
    products = np.column_stack([ankles * knees.conj(), ankles * ankles.conj(), knees * knees.conj()]).real
    both, *each = moving_mean(products, CORRELATED_FRAMES).T
    return both / np.sqrt(np.abs(each[0] * each[1]) + 1e-12)


def _legs_apart(joints: np.ndarray) -> np.ndarray:
    """[T,17] → [T,2]: from right to left at the ankles and the knees, in lengths of the trunk."""
    trunk = np.abs((joints[:, [11, 12]] - joints[:, [5, 6]]).mean(1, keepdims=True))
    return without_spikes((joints[:, [15, 13]] - joints[:, [16, 14]]) / (moving_mean(trunk, STRIDE) + 1e-6))


def moving_mean(values: np.ndarray, width: int) -> np.ndarray:
    """[T,C] → [T,C]. At the ends the window keeps its width and stops moving."""
    width = min(width, len(values))
    sums = np.concatenate([np.zeros_like(values[:1], float), values]).cumsum(0)
    first = (np.arange(len(values)) - width // 2).clip(0, len(values) - width)
    return (sums[first + width] - sums[first]) / width


def _typical(values: np.ndarray) -> np.ndarray:
    """The usual size of the values around each frame. The root keeps a few wild frames from setting it."""
    return moving_mean(np.sqrt(np.abs(values)), STRIDE) ** 2


def without_spikes(points: np.ndarray) -> np.ndarray:
    """The median of three frames."""
    values = np.ascontiguousarray(points, complex).view(float)
    before, after = np.concatenate([values[1:2], values[:-1]]), np.concatenate([values[1:], values[-2:-1]])
    return np.clip(values, np.minimum(before, after), np.maximum(before, after)).view(complex)
