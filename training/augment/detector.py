"""A pose estimator's errors, on pixels: jitter, swapped sides and hidden limbs."""

import torch
from torch import Tensor

from training.rng import Rng
from training.simulation.walkers import interpolation

OTHER_SIDE = (0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15)
LEFT_TWIN = (0, 1, 1, 3, 3, 5, 5, 7, 7, 9, 9, 11, 11, 13, 13, 15, 15)
_LIMB = (0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 2, 2, 2, 2)  # trunk and head, arms, legs
_SWAP_SHARE = (0.12, 0.12, 1)  # how prone each of those is to swaps: legs can flicker
UNSURE = (0.6, 0.6, 0.6, 0.6, 0.6, 0.8, 0.8, 1.1, 1.1, 1.3, 1.3, 1, 1, 1.1, 1.1, 1.3, 1.3)


def jitter(pixels: Tensor, amount: Tensor, rng: Rng) -> Tensor:
    """Noise on [N, T, 17, 2] of about `amount` pixels: [N], or [N, 17]."""
    size = (amount.view(len(amount), -1) * pixels.new_tensor(UNSURE)).repeat_interleave(2, 1)[:, None]
    return torch.addcmul(pixels.flatten(2), _noise(len(pixels), pixels.shape[1], 34, rng), size).view_as(pixels)


def misplace(pixels: Tensor, amount: Tensor, rng: Rng) -> Tensor:
    """Jitter, and an offset that lasts the clip. The trunk, arms and legs are each seen more or less well."""
    count = len(pixels)
    amount = amount[:, None] * (0.45 * rng.normal(count, 3)).exp()[:, _LIMB]
    offsets = rng.normal(count, 1, 17, 2)
    return jitter(pixels + 0.4 * amount[:, None, :, None] * (offsets + offsets[:, :, LEFT_TWIN]), amount, rng)


def swap_sides(pixels: Tensor, share: float, rng: Rng) -> Tensor:
    """Runs of frames in which the legs have left and right exchanged, and more rarely the arms or the whole body."""
    count, frames = pixels.shape[:2]
    knots = frames // 3 + 2
    doubt = (rng.normal(count, 3, knots) @ interpolation(knots, frames, rng.device)).mT
    prone = rng.chance(share * pixels.new_tensor(_SWAP_SHARE), count, 1, 3)
    state = prone & (doubt + 0.3 * rng.normal(count, frames, 3) > rng.uniform(0.5, 2.2, count, 1, 3))
    state[..., 1:] ^= state[..., :1]
    return torch.where(state[..., _LIMB, None], pixels[:, :, OTHER_SIDE], pixels)


def far_arm(side: Tensor) -> Tensor:
    """[N, T, 4]: how far each elbow and wrist is hidden, from the sine of the view, which is 1 for the left side."""
    return ((side[..., None] * side.new_tensor([-1, 1, -1, 1]) - 0.6) / 0.4).clamp(min=0)


def hide_far_arm(pixels: Tensor, side: Tensor, share: float, rng: Rng) -> Tensor:
    """Seen from the side, the far elbow and wrist slide towards the near ones, always or while behind the body."""
    count, frames = pixels.shape[:2]
    wave = torch.arange(frames, device=rng.device) * rng.uniform(0.05, 0.4, count, 1) + 6 * rng.normal(count, 1)
    pull = rng.chance(share, count, 1) * (rng.uniform(0, 1.2, count, 1) + 0.6 * wave.sin()).clamp(0, 1)
    pull = pull[..., None] * (3 * far_arm(side) - 1.5).clamp(0, 1)
    return _with_arms(pixels, torch.lerp(pixels[:, :, 7:11], pixels[:, :, OTHER_SIDE[7:11]], pull[..., None]))


def guess_far_arm(pixels: Tensor, side: Tensor, amount: Tensor, rng: Rng) -> Tensor:
    """Seen from the side, the far elbow and wrist are misplaced by up to about `amount` [N] pixels, and wander."""
    count, frames = pixels.shape[:2]
    wrong = (_noise(count, frames, 8, rng) + 1.25 * rng.normal(count, 1, 8)).view(count, frames, 4, 2)
    size = (amount * rng.uniform(0, 1, count))[:, None, None] * far_arm(side) * side.new_tensor([0.5, 0.5, 1, 1])
    return _with_arms(pixels, pixels[:, :, 7:11] + size[..., None] * wrong)


def cut_short(poses: Tensor, share: float, rng: Rng) -> Tensor:
    """Some of the clips [N, T, 17, 3] end early, and are padded as the runtime pads them."""
    count, frames = poses.shape[:2]
    kept = (frames * rng.uniform(0.06, 1, count, 1).sqrt()).long().clamp(min=1)
    kept = torch.where(rng.chance(share, count, 1), kept, frames)
    frame = torch.arange(frames, device=rng.device)
    held = poses[torch.arange(count, device=rng.device)[:, None], torch.minimum(frame, kept - 1)]
    held[..., 2] *= (frame < kept)[..., None]
    return held


def _noise(count: int, frames: int, values: int, rng: Rng) -> Tensor:
    """[N, T, values] of about unit size: part of it fast, part lingering, with outliers."""
    knots = frames // 6 + 2
    slow = rng.normal(count, knots, values)
    slow = interpolation(knots, frames, rng.device).T @ (slow * (0.6 + 0.15 * slow * slow))
    return torch.addcmul(slow, rng.uniform(0.2, 1, count, 1, 1), rng.normal(count, frames, values))


def _with_arms(pixels: Tensor, arms: Tensor) -> Tensor:
    return torch.cat([pixels[:, :, :7], arms, pixels[:, :, 11:]], 2)
