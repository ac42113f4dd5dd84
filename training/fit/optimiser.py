"""AdamW with its rate schedule and loss scaling, and a state that is only tensors."""

from collections.abc import Iterable

import torch
from torch import Tensor

from training.fit.distributed import DistributedContext
from training.fit.schedule import Optimisation


class Optimiser:
    def __init__(
        self, parameters: Iterable[Tensor], optimisation: Optimisation, steps: int, context: DistributedContext
    ) -> None:
        self.parameters, self.optimisation, self.steps = list(parameters), optimisation, steps
        self.adam = torch.optim.AdamW(
            self.parameters, optimisation.rate, optimisation.betas, weight_decay=optimisation.weight_decay, fused=True
        )
        self.scaler = torch.amp.GradScaler(context.device.type, init_scale=1024.0, enabled=context.mixed_precision)

    def backward(self, loss: Tensor, keep_graph: bool = False) -> None:
        self.adam.zero_grad()
        self.scaler.scale(loss).backward(inputs=self.parameters, retain_graph=keep_graph)

    def step(self, step: int) -> None:
        self.adam.param_groups[0]["lr"] = self.optimisation.rate_at(step, self.steps)
        self.scaler.step(self.adam)
        self.scaler.update()

    def state_dict(self) -> dict[str, Tensor]:
        moments = self.adam.state_dict()["state"]
        tensors = {f"{index}.{name}": value for index, state in moments.items() for name, value in state.items()}
        scaling = {name: value for name, value in self.scaler.state_dict().items() if name in _SCALING}
        return tensors | {name: torch.tensor(value) for name, value in scaling.items()}

    def load_state_dict(self, tensors: dict[str, Tensor]) -> None:
        moments: dict[int, dict[str, Tensor]] = {}
        for key in tensors.keys() - _SCALING:
            index, name = key.split(".")
            moments.setdefault(int(index), {})[name] = tensors[key]
        self.adam.load_state_dict({**self.adam.state_dict(), "state": moments})
        scaling = {name: tensors[name].item() for name in _SCALING & tensors.keys()}
        self.scaler.load_state_dict(self.scaler.state_dict() | scaling)


_SCALING = {"scale", "_growth_tracker"}
