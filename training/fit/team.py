"""The processes of one run: a single one, or those that `torchrun` starts.

Every process draws the whole batch, runs the networks on its share, and computes the whole batch's loss from the
gathered outputs. Gradients flow only through its own share, so their sum is the gradient of one process.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from gait_sdk.engines.base import gpu_index
from gait_sdk.errors import GaitError


@dataclass(frozen=True)
class Team:
    device: torch.device
    mixed_precision: bool = False
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader writes and prints."""
        return self.rank == 0

    def autocast(self) -> torch.autocast:
        # Not bfloat16: its 8 bits would blur limb lengths, which differ between people by a few percent.
        return torch.autocast(self.device.type, torch.float16, enabled=self.mixed_precision)

    def share(self, batch: Tensor) -> Tensor:
        if len(batch) < self.size:
            raise GaitError(f"a batch of {len(batch)} clips is too small for {self.size} processes")
        return batch[self.rank :: self.size]

    def gather(self, mine: Tensor, total: int) -> Tensor:
        """The inverse of `share`, for a batch of `total` rows."""
        if self.size == 1:
            return mine
        whole = mine.new_zeros(total, *mine.shape[1:])
        whole[self.rank :: self.size] = mine.detach()
        distributed.all_reduce(whole)
        whole[self.rank :: self.size] = mine
        return whole

    def sum_gradients(self, parameters: Iterable[Tensor]) -> None:
        if self.size > 1:
            gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
            flat = torch.cat([gradient.flatten() for gradient in gradients])
            distributed.all_reduce(flat)
            for gradient, total in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):
                gradient.copy_(total.view_as(gradient))

    def agree(self, number: int) -> bool:
        """Wait for the others, and say whether all came with the same number."""
        numbers = self.gather(torch.tensor([number], device=self.device), self.size)
        return bool((numbers == number).all())


@contextmanager
def join_team(device: str | None = None, mixed_precision: bool = True) -> Iterator[Team]:
    """`device` is CUDA when there is one, unless given. Mixed precision is for CUDA only."""
    size = int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1
    gpu = gpu_index(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    if gpu is not None:
        gpu += int(os.environ.get("LOCAL_RANK", 0))
        if gpu >= torch.cuda.device_count():
            raise GaitError(f"training needs cuda:{gpu}, and PyTorch sees {torch.cuda.device_count()} GPUs")
        torch.cuda.set_device(gpu)
    place, mixed = (torch.device("cpu"), False) if gpu is None else (torch.device("cuda", gpu), mixed_precision)
    if size == 1:
        yield Team(place, mixed)
        return
    distributed.init_process_group("gloo" if gpu is None else "nccl")
    try:
        yield Team(place, mixed, distributed.get_rank(), size)
    finally:
        distributed.destroy_process_group()
