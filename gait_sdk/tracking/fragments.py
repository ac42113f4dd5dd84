"""Putting a person together again whom a bottom-up estimator, such as OpenPose, has drawn as several figures."""

import numpy as np

from gait_sdk.tracking.bodies import DROP, fit_bodies
from gait_sdk.tracking.neighbours import Neighbours

_MAX_JOINTS = 8  # of the smaller part of a body
_MIN_JOINTS = 4  # of the larger
# In body heights: how far a joint may lie from its place on a straight body, and from itself in the other figure.
_SLACK = np.array([0.18] * 5 + [0.25, 0.25, 0.33, 0.33, 0.45, 0.45, 0.18, 0.18, 0.27, 0.27, 0.4, 0.4])
_SAME = 0.06


def join_fragments(frames: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """`poses` [N,17,3] with each loose part moved into the figure that it completes, in a copy if there is any."""
    seen = poses[..., 2] > 0
    if len(poses) < 2 or seen.all():
        return poses
    counts = seen.sum(1)
    if not (loose := (counts > 0) & (counts <= _MAX_JOINTS)).any():
        return poses
    rows = np.flatnonzero(np.isin(frames, frames[loose]) & (counts > 0))
    points, seen, counts = poses[rows, :, 0] + 1j * poses[rows, :, 1], seen[rows], counts[rows]
    centre, axis, height, _ = fit_bodies(poses[rows])
    middles = (points * seen).sum(1) / counts
    neighbours = Neighbours(np.unique(frames[rows], return_inverse=True)[1], middles)
    hosts, matches = np.flatnonzero(counts >= _MIN_JOINTS), []
    for host, part in neighbours.within(hosts, height[hosts]):
        smaller = (counts[part] <= _MAX_JOINTS) & (counts[part] + (part > host) / -2 < counts[host])
        host, part = host[smaller], part[smaller]
        expected = np.where(seen[host], points[host], centre[host, None] + DROP * axis[host, None])
        errors = np.abs(points[part] - expected) / (np.where(seen[host], _SAME, _SLACK) * height[host, None])
        worst = (errors * seen[part]).max(1)
        matches += np.column_stack([worst, rows[host], rows[part]])[worst < 1].tolist()

    joined = poses.copy() if matches else poses
    for _, host_row, part_row in sorted(matches):
        whole, piece = joined[int(host_row)], joined[int(part_row)]
        if whole[:, 2].any():
            missing = whole[:, 2] == 0
            whole[missing], piece[:] = piece[missing], 0
    return joined
