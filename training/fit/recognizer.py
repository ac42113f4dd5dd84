"""Stage 2: both branches learn to tell people apart, while the generator stays frozen."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from training.fit.batches import Batches, People, view_index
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
        if size := self.model.source.noise_size:
            blur = self.batches.filmed.recipe.blur * batch.estimated[:, None]
            noise = blur * rng.normal(len(blur), size)
        own_view = None if batch.angles is None else view_index(batch.angles, self.model.config.views)
        with self.context.autocast():
            branches = self.branches(batch.poses, own_view, noise)
        batch = self._of_all_processes(batch)
        losses = {
            name: self._loss(self.context.all_gather(features), batch)
            for name, features in zip(("source", "generative"), branches, strict=False)
        }
        values = self.finite(losses, step)
        first, *others = losses.values()
        self.optimisers[0].backward(sum(others, first))
        self.optimisers[0].step(step)
        return values

    def _of_all_processes(self, batch: People) -> People:
        """The labels of the whole batch. People whom different processes invented never share one."""
        context = self.context
        labels = torch.where(batch.labels < 0, batch.labels, batch.labels * context.world_size + context.rank)
        estimated, recorded = map(context.all_gather, (batch.estimated, batch.recorded))
        return batch._replace(labels=context.all_gather(labels), estimated=estimated, recorded=recorded)

    def _loss(self, features: Tensor, batch: People) -> Tensor:
        """Experts come in pairs, of which one learns from the estimated clips and the other from the recorded ones.

        An expert that saw both would learn to tell them apart, and then take a real camera's walks for the wrong kind.
        """
        temperature = self.schedule.temperature
        if features.shape[1] == 1:
            return supervised_contrastive(features, batch.labels, temperature)
        losses = []
        for place, clips in enumerate((batch.estimated, batch.recorded)):
            clips = clips | (clips.sum() < 2 * self.schedule.recognizer.clips)  # with under two people, it takes all
            losses.append(supervised_contrastive(features[:, place::2][clips], batch.labels[clips], temperature))
        return torch.stack(losses).mean()

    def _set_modes(self) -> None:
        self.model.train()
        if self.model.generator is not None:
            self.model.generator.eval()
        for module in self.model.modules() if self.schedule.keep_statistics else ():
            if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d | nn.SyncBatchNorm):
                module.eval()
