"""The processes of one run: a single one, or those that `torchrun` starts.

Each process draws its own people, and `DistributedDataParallel` averages the gradients.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, distributed, nn

from gait_sdk.engines.base import gpu_index
from gait_sdk.errors import GaitError
from training.fit.schedule import Optimisation

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class DistributedContext:
    device: torch.device
    mixed_precision: bool = False
    rank: int = 0
    world_size: int = 1

    @property
    def is_main(self) -> bool:
        """Only the main process writes and prints."""
        return self.rank == 0

    def autocast(self) -> torch.autocast:
        # Not bfloat16: its 8 bits would blur limb lengths, which differ between people by a few percent.
        return torch.autocast(self.device.type, torch.float16, enabled=self.mixed_precision)

    def per_process(self, whole: Optimisation) -> Optimisation:
        """Each process's equal part of a batch, rounded up. Batch normalisation needs two people."""
        return replace(whole, people=max(2, -(-whole.people // self.world_size)))

    def parallel(self, network: nn.Module, function: Function) -> Function:
        """`function`, which runs `network` once a step, with the network's gradients averaged over the processes.

        GPUs share their batch statistics. `SyncBatchNorm` does not run on a CPU, where each process uses its own.
        """
        if self.world_size == 1:
            return function
        if self.device.type == "cuda":
            nn.SyncBatchNorm.convert_sync_batchnorm(network)
        return cast(Function, nn.parallel.DistributedDataParallel(_Forward(network, function)))

    def all_gather(self, mine: Tensor) -> Tensor:
        """Every process's rows, by rank. All processes must go on to compute the same loss from them."""
        if self.world_size == 1:
            return mine
        parts = [torch.empty_like(mine, memory_format=torch.contiguous_format) for _ in range(self.world_size)]
        distributed.all_gather(parts, mine.detach().contiguous())
        if mine.requires_grad:  # only this process's rows pass a gradient, and the mean over processes must sum them
            parts[self.rank] = mine.detach() + self.world_size * (mine - mine.detach())
        return torch.cat(parts)

    def agree(self, number: int) -> bool:
        """Wait for the others, and say whether all came with the same number."""
        return bool((self.all_gather(torch.tensor([number], device=self.device)) == number).all())


class _Forward(nn.Module):
    """`DistributedDataParallel` follows only a module's `forward`."""

    def __init__(self, network: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self.function = network, function

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


@contextmanager
def distributed_context(device: str | None = None, mixed_precision: bool = True) -> Iterator[DistributedContext]:
    """`device` is CUDA when there is one, unless given. Mixed precision is for CUDA only."""
    world_size = int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1
    gpu = gpu_index(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    if gpu is not None:
        gpu += int(os.environ.get("LOCAL_RANK", 0))
        if gpu >= torch.cuda.device_count():
            raise GaitError(f"training needs cuda:{gpu}, and PyTorch sees {torch.cuda.device_count()} GPUs")
        torch.cuda.set_device(gpu)
    place, mixed = (torch.device("cpu"), False) if gpu is None else (torch.device("cuda", gpu), mixed_precision)
    if world_size == 1:
        yield DistributedContext(place, mixed)
        return
    distributed.init_process_group("gloo" if gpu is None else "nccl")
    try:
        yield DistributedContext(place, mixed, distributed.get_rank(), world_size)
    finally:
        distributed.destroy_process_group()
