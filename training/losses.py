"""The recognizer's loss, and LUGAN's. All are computed in fp32, also under mixed precision."""

import torch
from torch import Tensor


def supervised_contrastive(features: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """Khosla et al.'s loss on unit features [N, D], or its mean over the heads of [N, heads, D].

    A clip with no other of its person adds nothing.
    """
    with torch.autocast(features.device.type, enabled=False):
        features = features.float().movedim(0, -2)
        itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
        positive = (labels[:, None] == labels) & ~itself
        log_share = (features @ (features.mT / temperature) - 1e9 * itself).log_softmax(-1)
        counts = positive.sum(1, keepdim=True)
        weight = positive / (counts.clamp(min=1) * (counts > 0).sum().clamp(min=1))
        return -(log_share * weight).sum((-2, -1)).mean()


def least_squares(scores: Tensor, goal: float) -> Tensor:
    """The adversarial loss of each score [N], where 1 stands for real and 0 for generated."""
    return (scores.float() - goal).square()


def identity(there: Tensor, back: Tensor) -> Tensor:
    """‖Q(α→β) · Q(β→α) − I‖ of each pair of matrices [N, 3, 3]."""
    with torch.autocast(there.device.type, enabled=False):
        return torch.linalg.matrix_norm(there.float() @ back.float() - torch.eye(3, device=there.device))


def joint_error(views: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    """[N], of views [N, V, 2, 17, T] over the frames with `weight` [N, 1, T].

    It adds the error of the mean pose to that of each frame, since the mean holds what is known of someone's build.
    """
    error = (views.float() - truth.float()).flatten(1, 3)
    shares = (weight / weight.sum(-1, keepdim=True).clamp(min=1e-3)).mT
    return (error.abs() @ shares + (error @ shares).abs()).mean((1, 2))
