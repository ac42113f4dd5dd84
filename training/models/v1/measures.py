"""Explicit gait measures that stay the same when a pose estimator swaps left and right."""

import torch
from torch import Tensor, nn

from gait_sdk.poses.skeletons import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS

EARS = slice(3, 5)
SOFTENING = 1e-4  # keeps the angle of a vanishing vector from being noise

_MIDDLES = ("head", "head", "trunk", "arms", "arms", "arms", "legs", "legs")
_SPANS = ("head", "width", "arms", "arms", "width", "legs", "legs", "arms", "arms", "legs", "legs")
_LIMBS = ("arms", "arms", "legs", "legs")
PARTS = (*_MIDDLES * 2, *_MIDDLES[1:], *_SPANS * 3, *_LIMBS * 2)  # of the body, for each measure


class Measures(nn.Module):
    """[N, 2, 17, T] → [N, SIZE, T].

    The midpoint of each pair of joints; the length and doubled angle of the span between each pair of joints and
    between each pair of bones; and the sum and gap of each pair of bone lengths.
    """

    SIZE = len(PARTS)
    vectors: Tensor

    def __init__(self) -> None:
        super().__init__()
        joint = torch.eye(17)
        pairs = [joint[pair] for pair in (EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES)]
        ears, shoulders, elbows, wrists, hips, knees, ankles = pairs
        limbs = [elbows - shoulders, wrists - elbows, knees - hips, ankles - knees]
        middles = [joint[0] - ears.mean(0), (ears - shoulders).mean(0), shoulders.mean(0), wrists.mean(0)]
        middles += [limb.mean(0) for limb in limbs]
        spans = [pair[1] - pair[0] for pair in (*pairs, *limbs)]
        sides = [limb[side] for side in (0, 1) for limb in limbs]
        self.sections = [len(middles), len(spans), len(limbs), len(limbs)]
        self.register_buffer("vectors", torch.stack([*middles, *spans, *sides]), persistent=False)

    def forward(self, pose: Tensor) -> Tensor:
        x, y = (self.vectors @ pose).unbind(1)
        xx, yy = x * x, y * y
        length = (xx + yy + SOFTENING).sqrt()
        (middle_x, span_x, *_), (middle_y, span_y, *_) = x.split(self.sections, 1), y.split(self.sections, 1)
        middle_length, span, left, right = length.split(self.sections, 1)
        angle = [(span_x * span_x - span_y * span_y) / span, span_x * span_y / span]
        return torch.cat(
            [middle_x, middle_y, middle_length[:, 1:], span, *angle, left + right, (left - right).abs()], 1
        )
