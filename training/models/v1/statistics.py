"""A clip summed up in a few hundred labelled numbers, which the experts choose from."""

import torch
from torch import Tensor, nn

from gait_sdk.model.preparation import Preparation
from training.models.layers import mean_and_spread, time_shares
from training.models.v1.measures import EARS, PARTS, SOFTENING
from training.models.v1.rhythm import Rhythm

PROFILE = 0.03  # of the body's size: with the nose this far to one side of the ears, that side is ahead
_BONES = ("arms", "legs") * 2
_NEAR = (*_BONES * 3, *_BONES[:2]) * 2

# Each number's kind, and its part of the body.
LABELS = (
    *((kind, part) for kind in ("mean", "spread") for part in PARTS),
    *(("near", part) for part in _NEAR),
    *[("rhythm", "whole")] * Rhythm.SIZE,
    *[("clip", "whole")] * 2,  # how far the picture leans, and how much of the window the walk fills
)


class NearSide(nn.Module):
    """Pose [N, 2, 17, T] → the mean and spread of the limbs that face the camera. An estimator guesses the far ones."""

    vectors: Tensor

    def __init__(self) -> None:
        super().__init__()
        joint = torch.eye(17)
        # Upper arms, thighs, forearms and shins, each left and then right. Last comes the gaze.
        bones = joint[[7, 8, 13, 14, 9, 10, 15, 16]] - joint[[5, 6, 11, 12, 7, 8, 13, 14]]
        self.register_buffer("vectors", torch.cat([bones, joint[:1] - joint[EARS].mean(0)]), persistent=False)

    def forward(self, pose: Tensor, weight: Tensor) -> Tensor:
        shares = time_shares(weight, pose.shape[-1])
        x, y = (self.vectors @ pose).unbind(1)
        facing = (x[:, 8:] @ shares / PROFILE).tanh()  # 1 to the picture's right, which shows the right side
        x, y = x[:, :8], y[:, :8]
        length = (x * x + y * y + SOFTENING).sqrt()
        (upper_x, lower_x), (upper_y, lower_y) = (x / length).chunk(2, 1), (y / length).chunk(2, 1)
        bend = upper_x * lower_y - upper_y * lower_x
        both = mean_and_spread(torch.cat([x * facing, y, length, bend * facing], 1), weight)
        left, right = both.unflatten(1, (-1, 2)).unbind(-1)
        return left + (right - left) * (0.5 + 0.5 * facing[..., 0])


class Statistics(nn.Module):
    """An upright pose [N, 2, 17, T], its lean [N, 1] and its measures → [N, len(LABELS)]."""

    def __init__(self, preparation: Preparation, step: int) -> None:
        super().__init__()
        self.near = NearSide()
        self.rhythm = Rhythm(len(range(0, preparation.window, step)), preparation.fps / step)

    def forward(self, pose: Tensor, lean: Tensor, measures: Tensor, weight: Tensor) -> Tensor:
        limbs = [self.near(pose, weight), self.rhythm(pose, weight)]
        return torch.cat([mean_and_spread(measures, weight), *limbs, lean, weight.mean(-1)], 1)
