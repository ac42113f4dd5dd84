"""Stage 2: both branches learn to tell people apart, while the generator stays frozen."""

from training.fit.batch_norm import batch_norms
from training.fit.batches import Batches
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
        learning = [value for name, value in model.named_parameters() if not name.startswith("generator.")]
        self.optimisers = [Optimiser(learning, schedule.recognizer, self.steps, team)]
        model.eval()

    def step(self, step: int) -> dict[str, float]:
        if not self.model.training:  # at the start, and after a validation
            self._set_modes()
        poses, labels = self.batches.people(self.schedule, self.dice(step))
        with self.team.autocast():
            branches = self.model.branches(self.team.share(poses))
        losses = {
            name: supervised_contrastive(self.team.gather(features, len(labels)), labels, self.schedule.temperature)
            for name, features in zip(("source", "generative"), branches, strict=False)
        }
        values = self.finite(losses, step)
        first, *others = losses.values()
        self.optimisers[0].backward(sum(others, first))
        self.optimisers[0].step(step)
        return values

    def _set_modes(self) -> None:
        self.model.train()
        if self.model.generator is not None:
            self.model.generator.eval()
        for norm in batch_norms(self.model) if self.schedule.keep_statistics else ():
            norm.eval()
