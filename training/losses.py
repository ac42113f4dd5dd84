"""The recognizer's loss."""

import torch
from torch import Tensor


def supervised_contrastive(features: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """Khosla et al.'s loss on unit features [N, D]. A clip with no other of its person adds nothing."""
    with torch.autocast(features.device.type, enabled=False):
        features = features.float()
        itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
        positive = (labels[:, None] == labels) & ~itself
        log_share = (features @ features.T / temperature).masked_fill(itself, -1e9).log_softmax(1)
        counts = positive.sum(1)
        per_clip = -(log_share * positive).sum(1) / counts.clamp(min=1)
        return per_clip.sum() / (counts > 0).sum().clamp(min=1)
