"""Linking, in bulk, the detections that leave no choice: one person, clear of others, moving smoothly."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gait_sdk.tracking.bodies import pose_distances
from gait_sdk.tracking.neighbours import Neighbours

Poses = Callable[[np.ndarray], np.ndarray]  # of the given detections

_MAX_INTERVAL = 0.26  # seconds between frames
# In body heights.
_STEP, _SPEED = 0.08, 1.5  # a link may span the first, and the second for each second
_CLEARANCE = 0.35  # around a body, besides two such steps
_JOLT, _JOLT_IN_NOISES = 0.01, 2.5  # the change of step from one frame to the next
_SWERVE, _SWERVE_SECONDS = 0.17, 0.2  # off the straight course, after this long
_JUMP = 1.8  # times the usual change of pose
_GROWTH, _GROWTH_IN_NOISES = 0.05, 4.0


class Runs(NamedTuple):
    """`rows` lists the detections run after run, each run in order of time."""

    rows: np.ndarray
    starts: np.ndarray  # of the runs in `rows`, and last the end of all


def find_runs(frames: np.ndarray, times: np.ndarray, bodies: np.ndarray, ids: np.ndarray | None, poses: Poses) -> Runs:
    """`frames` [N] rise and index `times`; `bodies` is [N,4]. `ids` [N] are codes: a link needs equal ones, from 0."""
    places, height, steps = bodies[:, 0] + 1j * bodies[:, 1], bodies[:, 2], np.diff(times, append=np.inf)
    interval = min(np.partition(steps, middle := (len(steps) - 1) // 2)[middle], _MAX_INTERVAL)
    previous = _link(frames, (steps < 1.1 * interval)[frames], places, bodies, ids, interval)
    while not np.array_equal(first := previous[previous], previous):
        previous = first
    order = first.argsort(kind="stable")
    opens = first[order] == order
    lag = max(2, round(_SWERVE_SECONDS / interval))
    if len(swerves := _swerves(places[order], height[order], first[order], lag)):
        # Someone else has taken the figure over if the limbs jump too.
        around = order[swerves[:, None] + np.arange(-2, 3)]
        limbs, shifts = poses(around), np.diff(places[around]).reshape(-1, 1).view(float)
        jumps = pose_distances(limbs[:, :-1].reshape(-1, 17, 3), limbs[:, 1:].reshape(-1, 17, 3), shifts).reshape(-1, 4)
        opens[(swerves + jumps.argmax(1) - 1)[jumps.max(1) > _JUMP * np.median(jumps, axis=1)]] = True
    return Runs(order, np.append(np.flatnonzero(opens), len(order)))


def _link(
    frames: np.ndarray, go_on: np.ndarray, places: np.ndarray, bodies: np.ndarray, ids: np.ndarray | None, dt: float
) -> np.ndarray:
    """Each detection's predecessor, or itself. `go_on` says whose next frame comes on time, `dt` seconds later."""
    rows, height, noise = np.arange(len(frames)), bodies[:, 2], bodies[:, 3]
    previous, longest = rows.copy(), (_STEP + _SPEED * dt) * height
    neighbours, alone = Neighbours(frames, places), np.ones(len(rows), bool) if ids is None else ids >= 0
    for own, other in neighbours.within(rows, _CLEARANCE * height + 2 * longest):
        alone[own] = alone[other] = False
    free = np.flatnonzero(alone & go_on)
    for own, other in neighbours.within(free, longest[free], later=1):
        previous[other] = own

    step, noise = places - places[previous], np.maximum(noise, noise[previous])
    smooth = np.abs(step - step[previous]) < (_JOLT + _JOLT_IN_NOISES * noise + dt / 4) * height
    smooth |= previous[previous] == previous
    smooth &= alone & (np.abs(height / height[previous] - 1) < _GROWTH + _GROWTH_IN_NOISES * noise)
    smooth &= np.bincount(previous[previous != rows], minlength=len(rows))[previous] == 1
    return np.where(smooth if ids is None else smooth & (ids == ids[previous]), previous, rows)


def _swerves(places: np.ndarray, height: np.ndarray, runs: np.ndarray, lag: int) -> np.ndarray:
    """The detections at the sharpest point of each sudden change of course."""
    before, now, after = slice(0, -2 * lag), slice(lag, -lag), slice(2 * lag, None)
    bend = np.abs(places[before] - 2 * places[now] + places[after]) / height[now] * (runs[before] == runs[after])
    padded = np.pad(bend, 1)
    return np.flatnonzero((bend > _SWERVE) & (bend >= padded[:-2]) & (bend > padded[2:])) + lag
