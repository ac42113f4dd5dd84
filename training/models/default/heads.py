"""Part heads: small networks that each know a person by one side of them, such as the legs, the arms or the rhythm.

One network that saw everything would lean on the few cues that are sharpest in training, and those are the first to
fail under another pose estimator. Heads that must each manage alone keep the weaker cues too, and a coat or a bag
misleads only some of them.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

WIDTH, SIZE = 96, 16
OUTLIER = 5  # standard deviations


class PartHeads(nn.Module):
    """Features in pieces [N, 1, some] → [N, heads, SIZE]. `reads` lists each head's features."""

    chosen: Tensor

    def __init__(self, reads: Sequence[Sequence[int]]) -> None:
        super().__init__()
        count, most = len(reads), max(map(len, reads))  # the others repeat theirs, so that all run as one layer
        chosen = [read[index % len(read)] for read in reads for index in range(most)]
        self.register_buffer("chosen", torch.tensor(chosen), persistent=False)
        self.norm = nn.BatchNorm1d(len(chosen), eps=1e-7, affine=False)  # a learned scale could outgrow the noise
        self.first = nn.Conv1d(len(chosen), count * WIDTH, 1, groups=count)
        self.second = nn.Conv1d(count * WIDTH, count * WIDTH, 1, groups=count)
        self.last = nn.Conv1d(count * WIDTH, count * SIZE, 1, groups=count)

    def forward(self, features: list[Tensor], noise: Tensor | None) -> Tensor:
        """`noise` [N, len(chosen)] is in standard deviations."""
        # With the clips along the convolution's axis, each head's layer is one matrix product.
        scores = torch.cat(features, 2).permute(1, 2, 0).index_select(1, self.chosen)
        scores = self.norm(scores).clamp(-OUTLIER, OUTLIER)
        hidden = self.first(scores if noise is None else scores + noise.T).relu()
        return self.last(hidden + self.second(hidden).relu()).permute(2, 0, 1).reshape(-1, self.last.groups, SIZE)
