"""Stage 2: both branches learn to tell people apart, while the generator stays frozen."""

import torch
from torch import Tensor

from training.fit.batch_norm import batch_norms
from training.fit.batches import Batches, People
from training.fit.optimiser import Optimiser
from training.fit.schedule import Schedule
from training.fit.stage import Stage
from training.fit.team import Team
from training.losses import supervised_contrastive
from training.models import GaitModel


class RecognizerStage(Stage):
    name, number = "recognizer", 2

    def __init__(self, model: GaitModel, batches: Batches, schedule: Schedule, seed: int, team: Team) -> None:
        self.model, self.batches, self.schedule, self.seed, self.team = model, batches, schedule, seed, team
        self.steps, self.networks = schedule.recognizer.total(batches.walks), model
        weights = (value for name, value in model.named_parameters() if not name.startswith("generator."))
        learning = [value for value in weights if value.requires_grad]
        self.optimisers = [Optimiser(learning, schedule.recognizer, self.steps, team)]
        model.eval()

    def step(self, step: int) -> dict[str, float]:
        if not self.model.training:  # at the start, and after a validation
            self._set_modes()
        rng, noise = self.rng(step), None
        batch = self.batches.people(self.schedule, rng)
        if size := self.model.source.noise_size:
            blur = self.batches.filmed.recipe.blur * batch.estimated[:, None]
            noise = self.team.share(blur * rng.normal(len(blur), size))
        with self.team.autocast():
            branches = self.model.branches(self.team.share(batch.poses), noise=noise)
        losses = {
            name: self._loss(self.team.gather(features, len(batch.labels)), batch)
            for name, features in zip(("source", "generative"), branches, strict=False)
        }
        values = self.finite(losses, step)
        first, *others = losses.values()
        self.optimisers[0].backward(sum(others, first))
        self.optimisers[0].step(step)
        return values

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
        for norm in batch_norms(self.model) if self.schedule.keep_statistics else ():
            norm.eval()
