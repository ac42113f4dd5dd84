"""What LUGAN's training and the recognizer's have in common."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from gait_sdk.errors import GaitError
from training.fit.distributed import DistributedContext
from training.fit.optimiser import Optimiser
from training.rng import Rng


class Stage(ABC):
    """A step depends only on the state and its own number, which is what makes resuming exact."""

    name: str
    number: int
    steps: int
    seed: int
    context: DistributedContext
    networks: nn.Module
    optimisers: list[Optimiser]

    @abstractmethod
    def step(self, step: int) -> dict[str, float]:
        """Learn from one batch, and give its losses."""

    def rng(self, step: int) -> Rng:
        """Each process has its own: unlike GPUs would not draw the same numbers from one seed."""
        return Rng(self.seed, self.number, step, self.context.rank, device=self.context.device)

    def finite(self, losses: dict[str, Tensor], step: int) -> dict[str, float]:
        values = torch.stack(list(losses.values())).detach()
        if not values.isfinite().all():
            found = ", ".join(f"{name} {value:.4g}" for name, value in zip(losses, values.tolist(), strict=True))
            raise GaitError(
                f"the {self.name} loss is not finite at step {step + 1:,} ({found}): "
                "try a lower --rate or, on a GPU, --no-mixed-precision. The last good checkpoint is kept"
            )
        return dict(zip(losses, values.tolist(), strict=True))

    def state_dict(self) -> dict[str, Tensor]:
        return {f"{index}/{name}": value for index, part in self._parts() for name, value in part.state_dict().items()}

    def load_state_dict(self, tensors: dict[str, Tensor]) -> None:
        for index, part in self._parts():
            prefix = f"{index}/"
            part.load_state_dict({key.removeprefix(prefix): tensors[key] for key in tensors if key.startswith(prefix)})

    def _parts(self) -> list[tuple[int, nn.Module | Optimiser]]:
        return [(0, self.networks), *enumerate(self.optimisers, 1)]
