"""Invent strangers who walk past the same camera: one walk, with the build, posture and swing of other people.

How far their embeddings lie from the walk's own shows how well the model tells people apart on walks of this kind.
"""

import numpy as np

COUNT = 8
# Bones as (joint, parent, part), parents first. The hips hang from the point between them, which is joint 17.
BONES = [
    *[(hip, 17, 0) for hip in (11, 12)],
    *[(joint + side, parent + side, part) for side in (0, 1) for joint, parent, part in [(13, 11, 1), (15, 13, 2)]],
    *[
        (joint + side, parent + side, part)
        for side in (0, 1)
        for joint, parent, part in [(5, 11, 3), (7, 5, 4), (9, 7, 5)]
    ],
    *[(face, 6 - face % 2, 6) for face in range(5)],
]
# For pelvis, thigh, shin, trunk, upper arm, forearm and neck: the spread between people.
LENGTH = np.array([0.06, 0.03, 0.03, 0.03, 0.04, 0.04, 0.06])
SWING = np.array([0.0, 0.08, 0.08, 0.2, 0.3, 0.3, 0.2])
LEAN = np.radians([0.0, 1.5, 1.5, 2.0, 3.0, 6.0, 4.0])


def lookalikes(clip: np.ndarray) -> np.ndarray:
    """A cleaned clip [T,17,3] → [COUNT,T,17,3]. The changes are the same at every call."""
    length, swing, lean = np.random.default_rng(0).choice([-1.0, 1.0], (3, COUNT, 1, len(LENGTH)))
    stretch, swing = (1 + LENGTH * length) * np.exp(1j * LEAN * lean), 1 + SWING * swing
    points = clip[..., 0] + 1j * clip[..., 1]
    points = np.column_stack([points, points[:, 11:13].mean(1)])
    changed = np.repeat(points[None], COUNT, 0)
    for joint, parent, part in BONES:
        bone = points[:, joint] - points[:, parent]
        turn = np.angle(bone * bone.mean().conj())
        swung = bone * np.exp(1j * turn * (swing[..., part] - 1))
        changed[..., joint] = changed[..., parent] + stretch[..., part] * swung
    others = np.repeat(clip[None], COUNT, 0)
    others[..., 0], others[..., 1] = changed[..., :17].real, changed[..., :17].imag
    return others
