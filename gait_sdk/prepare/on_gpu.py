"""Checking clips where they lie on a GPU, with the operators that PyTorch, CuPy and JAX have in common."""

from typing import Any

from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.skeletons import MAX_VALUE
from gait_sdk.prepare.edges import UNSURE
from gait_sdk.prepare.frames import PLAIN_TORSO


def flawless_on_gpu(clips: Any, preparation: Preparation) -> bool:
    """`flawless` for a tensor [N, T, 17, 3], and a little stricter. The host waits for the GPU once."""
    x, y, confidence = clips[..., 0], clips[..., 1], clips[..., 2]
    torso, legs = confidence[..., 5:7].sum(-1) + confidence[..., 11:13].sum(-1), confidence[..., 13:].sum(-1)
    sure = (torso > preparation.edge_confidence * torso.max()) & (legs > preparation.edge_confidence * legs.max())
    upright = y[..., 11] - y[..., 5] > PLAIN_TORSO
    present = (confidence > preparation.min_confidence) & ((x != y) | ((x != 0) & (x != -1)))
    stays = (x[:, 1:] == x[:, :-1]) | (y[:, 1:] == y[:, :-1])
    pinned = (stays & (confidence[:, :-1] < UNSURE * confidence.max())).any()
    return bool(~pinned & (abs(clips) < MAX_VALUE).all() & present.all() & (sure & upright).all())
