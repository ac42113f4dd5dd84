"""A pose as joint angles in degrees, and a stride as their Fourier series.

Each side of the body has every angle, in its own phase: 0 is that thigh's furthest reach ahead of the other. The trunk
and head have one value, which the two sides share.
"""

import torch
from torch import Tensor

from training.simulation import body

HARMONICS = 4
TERMS = 1 + 2 * HARMONICS
LIMBS = ("arm", "elbow", "arm_out", "forearm_out", "thigh", "knee", "thigh_out", "shin_out")
SAGITTAL = ("lean", "neck", "gaze")
LATERAL = ("sway", "neck_sway", "head_turn", "shoulder_turn", "shoulder_lift", "pelvis_turn", "pelvis_lift")
ANGLES = (*LIMBS, *SAGITTAL, *LATERAL)
ARM_SWING = slice(0, 4)  # the angles that grow with the swing of the arm


def waves(phase: Tensor) -> Tensor:
    """[..., T] → [..., TERMS, T]: a constant, cosines, then sines."""
    multiples = phase[..., None, :] * torch.arange(1, HARMONICS + 1, device=phase.device)[:, None]
    return torch.cat([torch.ones_like(phase[..., None, :]), multiples.cos(), multiples.sin()], -2)


def to_directions(angles: Tensor) -> Tensor:
    """[N, side, angle, T] → unit bones [N, T, 14, 3]."""
    left, right = angles.deg2rad().unbind(1)
    limb = dict(zip(LIMBS, angles[:, :, : len(LIMBS)].deg2rad().unbind(2), strict=True))
    shared = dict(zip(ANGLES, ((right + left) / 2).split(1, 1), strict=True))
    shared |= dict(zip(LATERAL, ((right - left)[:, -len(LATERAL) :] / 2).split(1, 1), strict=True))
    side, quarter = angles.new_tensor([[-1.0], [1.0]]), torch.pi / 2
    forward = [2 * quarter - shared["lean"], 2 * quarter - shared["neck"], quarter - shared["gaze"]]
    forward += [limb["arm"], limb["arm"] + limb["elbow"].clamp(min=0)]
    forward += [limb["thigh"], limb["thigh"] - limb["knee"].clamp(min=-0.05)]
    sideways = [shared["sway"], shared["neck_sway"], -shared["head_turn"]]
    sideways += [side * limb[f"{name}_out"] for name in ("arm", "forearm", "thigh", "shin")]
    swing, out = torch.cat(forward, 1), torch.cat(sideways, 1)
    turn = torch.cat([shared[f"{name}_turn"] for name in ("pelvis", "shoulder", "head")], 1)
    lift = torch.cat([shared["pelvis_lift"], shared["shoulder_lift"], -shared["neck_sway"]], 1)
    level = lift.cos()
    across = (turn.sin() * level, lift.sin(), turn.cos() * level)
    return torch.stack([torch.cat(parts, 1).mT for parts in zip(across, hanging(swing, out), strict=True)], -1)


def hanging(forward: Tensor, right: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The x, y and z of a unit bone that hangs down, and is swung forward and to the right by these radians."""
    level = right.cos()
    return forward.sin() * level, -forward.cos() * level, right.sin()


def to_angles(bones: Tensor) -> Tensor:
    """The inverse of `to_directions`, for bones of any length."""
    x, y, z = (bones / body.lengths(bones)).permute(3, 0, 2, 1)
    side = bones.new_tensor([[-1.0], [1.0]])
    swing, out, upright, turn, lift = x.atan2(-y), z.asin(), x.atan2(y), x.atan2(z), y.asin()
    limbs = []
    for upper, lower, bend in ((body.UPPER_ARMS, body.FOREARMS, 1), (body.THIGHS, body.SHINS, -1)):
        limbs += [swing[:, upper], bend * (swing[:, lower] - swing[:, upper])]
        limbs += [side * out[:, upper], side * out[:, lower]]
    sagittal = [upright[:, body.SPINE], upright[:, body.NECK], upright[:, body.GAZE] - torch.pi / 2]
    lateral = [out[:, body.SPINE], out[:, body.NECK], turn[:, body.EARS]]
    lateral += [angle[:, bone] for bone in (body.SHOULDERS, body.PELVIS) for angle in (turn, lift)]
    shared = [side.abs() * angle[:, None] for angle in sagittal] + [side * angle[:, None] for angle in lateral]
    return torch.stack(limbs + shared, 2).rad2deg()
