"""What is measured on a walk outside the network, the same for every model. Points are complex numbers, x + iy."""

import numpy as np

from gait_sdk.poses.sequence import PoseSequence

PARTS = ("face", "left arm", "right arm", "both arms")
HARMONICS = 4
STRETCHES = 6

MEASURES = np.dtype(
    [
        ("seconds", "<f4"),
        ("cadence", "<f4"),  # steps a second, or NaN
        ("missing", "<f4", len(PARTS)),  # shares of the time; one arm counts only while the other is there
        ("busy", "<f4"),  # the share of the arms that is raised
        ("view", "<c8", HARMONICS),  # the mean of exp(i k angle), where the angle is the body's to the camera
        # For each stretch of the walk, in pixels. NaN where the body never shows whole.
        ("feet", "<c8", STRETCHES),
        ("length", "<f4", STRETCHES),  # torso + thigh + shin
        ("velocity", "<c8", STRETCHES),
    ]
)

_CLEAR = 0.5  # of the walk's usual confidence in its least sure joint: below it, the body is leaving the picture
# The forearm's drop over the upper arm's. Between these, a hand that is raised to a phone or a strap comes to hang.
_BUSY, _FREE = 0.1, 0.45
_FRONTAL, _PROFILE = 0.26, 0.12  # of the length: the trunk's width from the front, the knees' bend from the side
_BODY = [5, 6, 11, 12, 13, 14, 15, 16]


def _vectors() -> np.ndarray:
    joint = np.eye(17, dtype=np.complex64)
    left, right = joint[5::2], joint[6::2]  # shoulders, elbows, wrists, hips, knees, ankles
    middle = (left + right) / 2
    bones = [2 * (middle[3] - middle[0]), *(joint[13:] - joint[11:15])]
    arms = joint[7:11] - joint[5:9]
    across, bend = (left - right)[[0, 3]].mean(0), 2 * middle[4] - middle[3] - middle[5]
    return np.stack([*bones, *arms, across, bend, middle[5], middle[3]]).T


_VECTORS = _vectors()
_ORDERS = np.arange(1, HARMONICS + 1)


def measure(walk: PoseSequence, cadence: float | None) -> np.ndarray:
    """One record of `MEASURES`."""
    confidence = walk.keypoints[..., 2]
    weakest = confidence[:, _BODY].min(1)
    clear = np.flatnonzero(weakest > _CLEAR * weakest.mean())
    whole = len(clear) >= STRETCHES
    frames = clear if whole else np.flatnonzero(confidence.any(1))
    each = -(-len(frames) // STRETCHES)
    frames = frames[np.arange(STRETCHES * each) * len(frames) // (STRETCHES * each)]
    poses = walk.keypoints[frames]
    vectors = np.ascontiguousarray(poses[..., :2]).view(np.complex64)[..., 0] @ _VECTORS
    shown = poses[..., 2] > 0

    arms = shown[:, 7:9] & shown[:, 9:11]
    drop = (vectors[:, 5:9].imag.reshape(-1, 2, 2) * arms[:, None]).sum(0)
    free = ((drop[1] / (np.abs(drop[0]) + 1e-6) - _BUSY) / (_FREE - _BUSY)).clip(0, 1)
    left, right = ~arms.T
    both = np.count_nonzero(left & right)
    gone = [len(frames) - np.count_nonzero(shown[:, :5].any(1)), left.sum() - both, right.sum() - both, both]
    missing, busy = np.divide(gone, len(frames)), (1 - free) @ arms.sum(0) / (2 * len(frames))

    stretches = vectors.reshape(STRETCHES, each, -1)
    torso, across, bend = stretches[..., [0, 9, 10]].sum(1).T
    level = 1j * torso.conj()  # turns the trunk upright
    turn = (across * level).real / _FRONTAL + 1j * (bend * level).real / _PROFILE
    view = np.exp(1j * np.angle(turn)[:, None] * _ORDERS).sum(0) / STRETCHES

    values = np.empty((STRETCHES, each, 3), np.float32)
    values[..., 0], values[..., 1] = stretches[..., 11].real, stretches[..., 11].imag
    values[..., 2] = np.abs(stretches[..., :5]).sum(2) / 2
    values.sort(1)
    quarter = each // 4  # the mean of the middle half passes over an estimator's wild frames
    x, y, length = values[:, quarter : each - quarter].mean(1).T if whole else np.full((3, STRETCHES), np.nan)
    times = frames.reshape(STRETCHES, each) / walk.fps
    times -= times.mean(1, keepdims=True)
    velocity = (stretches[..., 12] * times).sum(1) / ((times * times).sum(1) + 1e-9)
    return np.array((walk.seconds, cadence or np.nan, missing, busy, view, x + 1j * y, length, velocity), MEASURES)


def join(pieces: np.ndarray) -> np.ndarray:
    """Records of one track's successive pieces, as one. Its stretches are spread evenly over the time."""
    seconds, joined = pieces["seconds"], np.zeros((), MEASURES)
    joined["seconds"] = total = seconds.sum()
    for name in ("cadence", "missing", "busy", "view"):
        joined[name] = seconds @ pieces[name] / total
    ends = np.repeat(seconds, STRETCHES).cumsum() / STRETCHES
    kept = ends.searchsorted((np.arange(STRETCHES) + 0.5) * total / STRETCHES)
    for name in ("feet", "length", "velocity"):
        joined[name] = pieces[name].ravel()[kept]
    return joined
