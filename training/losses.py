"""The recognizer's loss, and LUGAN's. All are computed in fp32, also under mixed precision."""

import torch
from torch import Tensor


def supervised_contrastive(features: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """Khosla et al.'s loss on unit features [N, D], or its mean over the experts of [N, experts, D].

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


def joint_error(pose: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
    """The mean distance [N] between the joints of two poses [N, 2, 17, T], over the frames with `weight` [N, 1, T]."""
    x, y = (pose.float() - truth.float()).unbind(1)
    distance = (x * x + y * y + 1e-8).sqrt()  # the root has no gradient at zero
    return (distance * weight).mean((1, 2)) / weight.mean((1, 2)).clamp(min=1e-3)
