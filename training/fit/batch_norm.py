"""Batch normalisation over the batches of all processes. PyTorch's own `SyncBatchNorm` does not run on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, distributed, nn

from training.fit.team import Team

BatchNorm = nn.BatchNorm1d | nn.BatchNorm2d


def batch_norms(network: nn.Module) -> list[BatchNorm]:
    return [module for module in network.modules() if isinstance(module, BatchNorm)]


@contextmanager
def shared_statistics(network: nn.Module, team: Team) -> Iterator[None]:
    norms = batch_norms(network) if team.size > 1 else []
    for norm in norms:
        vars(norm)["forward"] = partial(_normalise, norm)
    try:
        yield
    finally:
        for norm in norms:
            del vars(norm)["forward"]


def _normalise(norm: Any, x: Tensor) -> Tensor:
    if not norm.training:
        return type(norm).forward(norm, x)
    variance, mean = (part.double() for part in torch.var_mean(x.float(), [0, *range(2, x.ndim)], correction=0))
    moments = x.numel() / len(mean) * torch.stack([torch.ones_like(mean), mean, variance + mean * mean])
    count, total, squares = _Sum.apply(moments)
    mean = total / count
    variance = (squares / count - mean * mean).clamp(min=0)
    with torch.no_grad():
        norm.running_mean.lerp_(mean.float(), norm.momentum)
        norm.running_var.lerp_((variance * count / (count - 1)).float(), norm.momentum)
        norm.num_batches_tracked += 1
    shape = (-1, *[1] * (x.ndim - 2))
    scale = norm.weight * (variance + norm.eps).rsqrt().float()
    return torch.addcmul(norm.bias.view(shape), x - mean.float().view(shape), scale.view(shape)).to(x.dtype)


class _Sum(torch.autograd.Function):
    """The sum over processes. Each process's part affects all of them, so the gradient is summed too."""

    @staticmethod
    def forward(ctx: Any, part: Tensor) -> Tensor:
        total = part.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        return _Sum.forward(ctx, gradients[0])
