"""Stage 2: both branches learn to tell people apart, while the generator stays frozen."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from training.fit.batches import Batches, view_index
from training.fit.distributed import DistributedContext
from training.fit.optimiser import Optimiser
from training.fit.schedule import Schedule
from training.fit.stage import Stage
from training.losses import supervised_contrastive
from training.models import GaitModel


class RecognizerStage(Stage):
    name, number = "recognizer", 2

    def __init__(
        self, model: GaitModel, batches: Batches, schedule: Schedule, seed: int, context: DistributedContext
    ) -> None:
        self.model, self.batches, self.seed, self.context = model, batches, seed, context
        self.schedule = replace(schedule, recognizer=context.per_process(schedule.recognizer))
        self.steps, self.networks = schedule.recognizer.total(batches.walks), model
        if model.generator is not None:
            model.generator.requires_grad_(False)
        self.branches = context.parallel(model, model.branches)
        learning = [value for value in model.parameters() if value.requires_grad]
        self.optimisers = [Optimiser(learning, schedule.recognizer, self.steps, context)]
        model.eval()

    def step(self, step: int) -> dict[str, float]:
        if not self.model.training:  # at the start, and after a validation
            self._set_modes()
        rng, noise = self.rng(step), None
        batch = self.batches.people(self.schedule, rng)
        if size := sum(self.model.noise_sizes):
            noise = self.batches.filmed.recipe.blur * rng.normal(len(batch.labels), size)
        own_view = None if batch.angles is None else view_index(batch.angles, self.model.config.views)
        with self.context.autocast():
            branches = self.branches(batch.poses, own_view, noise)
        labels = self._all_labels(batch.labels)
        losses = {
            name: supervised_contrastive(self.context.all_gather(features), labels, self.schedule.temperature)
            for name, features in zip(("source", "generative"), branches, strict=False)
        }
        values = self.finite(losses, step)
        first, *others = losses.values()
        self.optimisers[0].backward(sum(others, first))
        self.optimisers[0].step(step)
        return values

    def _all_labels(self, labels: Tensor) -> Tensor:
        """Those of the whole batch. People whom different processes invented never share one."""
        context = self.context
        return context.all_gather(torch.where(labels < 0, labels, labels * context.world_size + context.rank))

    def _set_modes(self) -> None:
        self.model.train()
        if self.model.generator is not None:
            self.model.generator.eval()
        for module in self.model.modules() if self.schedule.keep_statistics else ():
            if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d | nn.SyncBatchNorm):
                module.eval()
