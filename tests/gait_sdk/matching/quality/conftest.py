"""People who move their legs without walking, in metres: x forward, y up, z to their right."""

import numpy as np
import pytest

THIGH, SHIN, TRUNK = 0.43, 0.43, 0.52
SIDES = np.array([-1.0, 1.0])


def _figure(hips, ankles, lean, width=0.1):
    """Hips [T] and ankles [T,2], as x + iy → joints [T,17,3], with the knees bent forwards."""
    hips = np.broadcast_to(np.reshape(hips, (-1, 1)), ankles.shape)
    reach = ankles - hips
    knees = hips + reach / 2 + 1j * reach / abs(reach) * np.sqrt(np.maximum(THIGH**2 - abs(reach / 2) ** 2, 0))
    shoulders = hips + 1j * TRUNK * np.exp(-1j * np.radians(lean))
    head = shoulders + 0.05 + 0.2j
    pairs = [head, head - 0.08, shoulders, shoulders + 0.1 - 0.27j, shoulders + 0.3 - 0.4j, hips, knees, ankles]
    points = np.column_stack([head[:, 0], *pairs])
    across = np.r_[0, np.outer([0.03, 0.07, 0.18, 0.2, 0.2, 0.1, width, width], SIDES).ravel()]
    return np.stack(np.broadcast_arrays(points.real, points.imag, across), -1)


def _cycling(times, rng):
    crank = 0.17 * np.exp(-2j * np.pi * rng.uniform(0.8, 1.4) * times)[:, None] * SIDES
    travel = rng.choice([0, 2.5, 4]) * (times - times.mean())
    return _figure(travel - 0.2 + 1j * rng.uniform(0.9, 1.0), travel[:, None] + 0.38j + crank, rng.uniform(5, 45))


def _crouching(times, rng):
    """Down on the heels, shifting one foot."""
    shift = rng.uniform(0.05, 0.15) * np.sin(2 * np.pi * rng.uniform(0.4, 1.1) * times)
    ankles = 0.08j + np.column_stack([0 * shift, shift + 0.5j * abs(shift)])
    return _figure(-0.15 + 1j * rng.uniform(0.3, 0.5), ankles, rng.uniform(10, 35), 0.15)


def _squatting(times, rng):
    """Up and down, with one foot ahead of the other."""
    depth = rng.uniform(0.1, 0.25) * (1 - np.cos(2 * np.pi * rng.uniform(0.4, 1.1) * times))
    ankles = np.tile(0.08j + rng.uniform(0, 0.2) * SIDES, (len(times), 1))
    return _figure(0.9j - depth * (0.5 + 1j), ankles, 60 * depth[:, None], 0.2)


def _tapping(times, rng):
    """Standing on one leg and swinging the other."""
    swing = rng.uniform(0.15, 0.35) * np.sin(2 * np.pi * rng.uniform(0.6, 1.2) * times)
    return _figure(0.92j, np.column_stack([0 * swing + 0.08j, 0.92j - 0.8j * np.exp(1j * swing)]), 0)


def _film(joints, degrees, distance, height):
    """At 0 degrees the person faces the camera."""
    yaw = np.radians(degrees)
    camera = np.array([distance * np.cos(yaw), height, -distance * np.sin(yaw)])
    ahead = np.array([0, 0.9, 0]) - camera
    right = np.cross(ahead, [0, 1, 0])
    axes = np.stack([right, np.cross(ahead, right), ahead])
    seen = (joints - camera) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
    pixels = 1000 * seen[..., :2] / seen[..., 2:] + [2000, 1000]
    return np.concatenate([pixels, np.ones_like(pixels[..., :1])], -1).astype(np.float32)


ACTIVITIES = {"cycling": _cycling, "crouching": _crouching, "squatting": _squatting, "tapping": _tapping}


@pytest.fixture(scope="session")
def activity():
    """Films 3 s of an activity at 30 fps."""

    def make(name, degrees, seed):
        rng = np.random.default_rng(seed)
        joints = ACTIVITIES[name](np.arange(90) / 30, rng)
        return _film(joints + rng.normal(0, 0.006, joints.shape), degrees, rng.uniform(9, 14), rng.uniform(1, 4))

    return make
