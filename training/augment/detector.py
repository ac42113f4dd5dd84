"""What a pose estimator does to a walk: its own idea of each joint, jitter, swapped sides and hidden limbs."""

import torch
from torch import Tensor

from training.augment.recipe import Recipe
from training.rng import Rng

OTHER_SIDE = (0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15)
_LEFT_TWIN = (0, 1, 1, 3, 3, 5, 5, 7, 7, 9, 9, 11, 11, 13, 13, 15, 15)
_LIMB = (0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 2, 2, 2, 2)  # trunk and head, arms, legs
_SWAP_RATE = (0.02, 0.02, 0.2)  # the highest chance per frame for each of those: legs can flicker
_UNSURE = (0.6, 0.6, 0.6, 0.6, 0.6, 0.8, 0.8, 1.1, 1.1, 1.3, 1.3, 1, 1, 1.1, 1.1, 1.3, 1.3)


def joint_bias(view: Tensor, recipe: Recipe, rng: Rng, estimators: int = 1) -> Tensor:
    """Offsets [N, 1, 17, 3] in metres on the body, for clips filmed from `view` [N] degrees.

    The clips are shared out among the estimators, in equal runs.
    """

    def mirrored(count: int) -> Tensor:
        offsets = rng.normal(count, 17, 3)[:, _LEFT_TWIN]
        offsets[:, 1::2, 2] *= -1
        return offsets

    angle = view.deg2rad()
    terms = [recipe.convention + 0 * angle, recipe.view_bias * angle.cos(), recipe.view_bias * (2 * angle).cos()]
    habits = torch.stack(terms, 1).view(estimators, -1, 3) @ mirrored(3 * estimators).reshape(estimators, 3, -1)
    per_clip = 0.85 * mirrored(len(view)) + 0.5 * rng.normal(len(view), 17, 3)
    bias = habits.view(-1, 17, 3) + recipe.clothes * per_clip
    return (bias * bias.new_tensor(_UNSURE)[:, None])[:, None]


def jitter(pixels: Tensor, amount: Tensor, rng: Rng) -> Tensor:
    """Noise of about `amount` [N] pixels on [N, T, 17, 2]: part of it fast, part lingering, with outliers."""
    count, frames = pixels.shape[:2]
    knots = frames // 6 + 2
    blend = (1 - (torch.linspace(0, knots - 1, frames)[:, None] - torch.arange(knots)).abs()).clamp(min=0).to(pixels)
    slow = rng.normal(count, knots, 34)
    slow = blend @ (slow * (0.6 + 0.15 * slow * slow))
    noise = (slow + rng.uniform(0.2, 1, count, 1, 1) * rng.normal(count, frames, 34)).view_as(pixels)
    return torch.addcmul(pixels, noise, amount[:, None, None, None] * pixels.new_tensor(_UNSURE)[:, None].expand(17, 2))


def misplace(pixels: Tensor, amount: Tensor, rng: Rng) -> Tensor:
    """Jitter, and an offset that lasts the clip. The trunk, arms and legs are each seen more or less well."""
    count = len(pixels)
    offsets = rng.normal(count, 1, 17, 2)
    lasting = 0.4 * amount[:, None, None, None] * (offsets + offsets[:, :, _LEFT_TWIN])
    by_limb = (0.45 * rng.normal(count, 3)).exp()[:, None, _LIMB, None]
    return torch.lerp(pixels, jitter(pixels + lasting, amount, rng), by_limb)


def swap_sides(pixels: Tensor, share: float, rng: Rng) -> Tensor:
    """Runs of frames in which the arms, the legs or the whole body have left and right exchanged."""
    count, frames = pixels.shape[:2]
    rate = rng.chance(share, count, 1, 1) * rng.uniform(0, 1, count, 1, 3).square() * pixels.new_tensor(_SWAP_RATE)
    state = rng.chance(rate, count, frames, 3).cumsum(1) % 2 == 1
    state[..., 1:] ^= state[..., :1]
    return torch.where(state[..., _LIMB, None], pixels[:, :, OTHER_SIDE], pixels)


def hide_far_arm(pixels: Tensor, view: Tensor, share: float, rng: Rng) -> Tensor:
    """Seen from the side, the far elbow and wrist slide towards the near ones, always or while behind the body."""
    count, frames = pixels.shape[:2]
    side = view.deg2rad().sin()
    affected = rng.chance(share, count) & (side.abs() > 0.85)
    wave = (torch.arange(frames, device=rng.device) * rng.uniform(0.05, 0.4, count, 1) + 6 * rng.normal(count, 1)).sin()
    pull = affected[:, None] * (rng.uniform(0, 1.2, count, 1) + 0.6 * wave).clamp(0, 1)
    far = _far_arm(side)
    arms = torch.lerp(pixels[:, :, 7:11], pixels[:, :, OTHER_SIDE[7:11]], (pull[..., None] * far[:, None])[..., None])
    return torch.cat([pixels[:, :, :7], arms, pixels[:, :, 11:]], 2)


def guess_far_arm(pixels: Tensor, view: Tensor, amount: Tensor, rng: Rng) -> Tensor:
    """Seen from the side, the far elbow and wrist are misplaced by up to about `amount` [N] pixels, and wander."""
    count, side = len(pixels), view.deg2rad().sin()
    amount = amount * ((side.abs() - 0.6) / 0.4).clamp(0, 1) * rng.uniform(0, 1, count)
    wrong = jitter(pixels + amount[:, None, None, None] * rng.normal(count, 1, 17, 2), 0.8 * amount, rng)
    far = pixels.new_zeros(count, 1, 17, 1)
    far[:, 0, 7:11, 0] = _far_arm(side) * pixels.new_tensor([0.5, 0.5, 1, 1])
    return torch.lerp(pixels, wrong, far)


def _far_arm(side: Tensor) -> Tensor:
    """[N, 4] over the elbows and wrists, from the sine of the view: from 0° to 180° the camera sees the left side."""
    return torch.stack([side < 0, side > 0] * 2, 1)


def cut_short(pixels: Tensor, share: float, rng: Rng) -> Tensor:
    """[N, T, 17, 2] → clips [N, T, 17, 3], some of which end early and are padded as the runtime pads them."""
    count, frames = pixels.shape[:2]
    kept = (frames * rng.uniform(0.06, 1, count, 1).sqrt()).long().clamp(min=1)
    kept = torch.where(rng.chance(share, count, 1), kept, frames)
    frame = torch.arange(frames, device=rng.device)
    held = pixels[torch.arange(count, device=rng.device)[:, None], torch.minimum(frame, kept - 1)]
    return torch.cat([held, (frame < kept)[..., None, None].expand(-1, -1, 17, 1).to(pixels)], -1)
