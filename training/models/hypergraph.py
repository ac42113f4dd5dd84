"""Hypergraph convolution at joint, part and body level, and the plain graph convolution that it replaces."""

import torch
from torch import Tensor, nn

from gait_sdk.poses.skeletons import BONES

EDGES: dict[str, tuple[tuple[int, ...], ...]] = {
    "joint": BONES,
    "part": ((0, 1, 2, 3, 4), (5, 6, 11, 12), (5, 7, 9), (6, 8, 10), (11, 13, 15), (12, 14, 16)),
    "body": ((0, 1, 2, 3, 4, 5, 6), (5, 6, 7, 8, 9, 10), (11, 12, 13, 14, 15, 16)),
}
HOPS = 3


def hypergraph_operator(level: str) -> Tensor:
    """D^-½ H B^-1 Hᵀ D^-½, [17, 17]."""
    incidence = torch.tensor([[float(joint in edge) for edge in EDGES[level]] for joint in range(17)])
    scaled = incidence / incidence.sum(1, keepdim=True).sqrt()
    return scaled / incidence.sum(0) @ scaled.T


def hop_operators() -> Tensor:
    """[HOPS, 17, 17]: the joints exactly 0, 1 and 2 bones away, as shares of all that are so near."""
    step = (hypergraph_operator("joint") > 0).float()
    within = torch.stack([torch.linalg.matrix_power(step, hops) > 0 for hops in range(HOPS)]).float()
    return within.diff(dim=0, prepend=torch.zeros(1, 17, 17)) / within[-1].sum(1, keepdim=True)


class SpatialConv(nn.Module):
    """[N, inputs, 17, T] → [N, outputs, 17, T].

    With levels: the mean over them of ReLU(A X W), one W each. With none: ReLU of the sum over hops of A X W.
    """

    operators: Tensor

    def __init__(self, inputs: int, outputs: int, levels: tuple[str, ...]) -> None:
        super().__init__()
        operators = torch.stack([hypergraph_operator(level) for level in levels]) if levels else hop_operators()
        self.register_buffer("operators", operators, persistent=False)
        self.heads = len(levels) or 1
        self.mix = nn.Conv2d(len(operators) * inputs, self.heads * outputs, 1, groups=self.heads, bias=False)
        self.norm = nn.BatchNorm2d(self.heads * outputs)

    def forward(self, x: Tensor) -> Tensor:
        spread = torch.cat([operator @ x for operator in self.operators], 1)
        first, *others = self.norm(self.mix(spread)).relu().chunk(self.heads, 1)
        return sum(others, first) / self.heads
