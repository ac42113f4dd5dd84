"""A body as bone vectors, and the way between bones and COCO joints.

Space is in metres: x forward, y up, z to the walker's right. Bones are [..., T, 14, 3] and joints [..., T, 17, 3].
"""

import torch
from torch import Tensor

# The three cross bones run from the midline to the right-hand joint. The limbs are pairs, left then right.
PELVIS, SHOULDERS, EARS, SPINE, NECK, GAZE = range(6)
UPPER_ARMS, FOREARMS, THIGHS, SHINS = slice(6, 8), slice(8, 10), slice(10, 12), slice(12, 14)
ARMS, LEGS = slice(6, 10), slice(10, 14)
BONES = 14
LEFT_LIMBS = slice(6, 14, 2)
TWIN = (0, 1, 2, 3, 4, 5, 6, 6, 8, 8, 10, 10, 12, 12)  # the left-hand bone of each pair

# A typical adult as pose estimators draw one. Torso, thigh and shin add up to 1.25 m.
TYPICAL_LENGTHS = (0.105, 0.175, 0.08, 0.515, 0.2, 0.1, 0.28, 0.28, 0.245, 0.245, 0.362, 0.362, 0.375, 0.375)


def _joints_from_bones() -> Tensor:
    bone = torch.eye(BONES)
    head = bone[SPINE] + bone[NECK]
    eyes = head + 0.8 * bone[GAZE] + 0.22 * bone[NECK]
    sides = torch.tensor([[-1.0], [1.0]])
    shoulders, hips = bone[SPINE] + sides * bone[SHOULDERS], sides * bone[PELVIS]
    elbows, knees = shoulders + bone[UPPER_ARMS], hips + bone[THIGHS]
    face = [(head + bone[GAZE])[None], eyes + 0.42 * sides * bone[EARS], head + sides * bone[EARS]]
    return torch.cat([*face, shoulders, elbows, elbows + bone[FOREARMS], hips, knees, knees + bone[SHINS]])


def _bones_from_joints() -> Tensor:
    joint = torch.eye(17)
    ears, shoulders, elbows, wrists, hips, knees, ankles = joint[3:].split(2)
    across = [(pair[1] - pair[0]) / 2 for pair in (hips, shoulders, ears)]
    hip, shoulder, ear = (pair.mean(0) for pair in (hips, shoulders, ears))
    midline = torch.stack([*across, shoulder - hip, ear - shoulder, joint[0] - ear])
    return torch.cat([midline, elbows - shoulders, wrists - elbows, knees - hips, ankles - knees])


# Spread over x, y and z, so that either way is one matrix product.
_TO_JOINTS = torch.kron(_joints_from_bones().T.contiguous(), torch.eye(3))
_TO_BONES = torch.kron(_bones_from_joints().T.contiguous(), torch.eye(3))


def to_bones(joints: Tensor) -> Tensor:
    return (joints.flatten(-2) @ _TO_BONES.to(joints)).unflatten(-1, (BONES, 3))


def to_joints(bones: Tensor) -> Tensor:
    """The walker on the spot, with the lower ankle just above the floor."""
    joints = (bones.flatten(-2) @ _TO_JOINTS.to(bones)).unflatten(-1, (17, 3))
    joints[..., 1] += 0.07 - joints[..., 15:, 1].amin(-1, keepdim=True)
    return joints


def lengths(vectors: Tensor) -> Tensor:
    """[..., 3] → [..., 1], never zero."""
    x, y, z = vectors.unbind(-1)  # several times quicker than a reduction over three values
    return (x * x + y * y + z * z + 1e-12).sqrt()[..., None]


def ground_speed(joints: Tensor, fps: float) -> Tensor:
    """How fast walks on the spot [N, T, 17, 3] would cross the floor, in m/s. A step is longer than the ankles part."""
    apart = joints[:, ::3, 15, 0] - joints[:, ::3, 16, 0]
    return 0.56 * apart.diff(dim=1).abs().mean(1) * fps / 3
