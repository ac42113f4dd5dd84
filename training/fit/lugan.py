"""Stage 1: the generator learns each view's Q against a conditional discriminator."""

import torch
from torch import Tensor, nn

from training import losses
from training.fit.batches import Batches, FilmedPairs, Pairs, Pairs2D
from training.fit.distributed import DistributedContext
from training.fit.optimiser import Optimiser
from training.fit.schedule import Schedule
from training.fit.seeding import seeded
from training.fit.stage import Stage
from training.models import GaitModel, paper
from training.models.discriminators import DISCRIMINATORS
from training.models.lugan import project


class LuganStage(Stage):
    name, number = "LUGAN", 1

    def __init__(
        self, model: GaitModel, batches: Batches, schedule: Schedule, seed: int, context: DistributedContext
    ) -> None:
        self.normalise, self.schedule, self.seed, self.context = model.normalise, schedule, seed, context
        self.steps = schedule.lugan.total(batches.walks)
        self.pairs: FilmedPairs | Pairs2D = FilmedPairs(batches.filmed, model.config.views)
        if batches.people_2d and not schedule.losses.reconstruction:
            self.pairs = Pairs2D(batches.people_2d, model.config.views)
        with seeded(seed, self.number):
            self.discriminator = DISCRIMINATORS[model.config.preset](model.config).to(context.device)
        self.generator = model.get_submodule("generator")
        self.networks = nn.ModuleList([self.generator, self.discriminator]).train()
        self.optimisers = [Optimiser(net.parameters(), schedule.lugan, self.steps, context) for net in self.networks]
        self.forward = context.parallel(self.generator, self._losses)
        self.discriminate = context.parallel(self.discriminator, self.discriminator)

    def step(self, step: int) -> dict[str, float]:
        pairs = self.pairs.batch(self.context.per_process(self.schedule.lugan), self.rng(step))
        with self.context.autocast():
            per_clip = self.forward(pairs)
        means = self.context.all_gather(torch.stack(list(per_clip.values()), 1)).mean(0)
        terms = dict(zip(per_clip, means, strict=True))
        values = self.finite(terms, step)

        # Both learn from one forward pass, so both take their gradients before either moves.
        generator, discriminator = self.optimisers
        its_turn, its_loss = step % self.schedule.losses.generator_steps == 0, terms.pop("discriminator")
        if its_turn:
            discriminator.backward(its_loss, keep_graph=True)
        generator.backward(torch.stack([getattr(self.schedule.losses, name) * terms[name] for name in terms]).sum())
        generator.step(step)
        if its_turn:
            discriminator.step(step)
        return values

    def _losses(self, pairs: Pairs) -> dict[str, Tensor]:
        """Each is [N]."""
        (pose, weight, *_), real = self.normalise(pairs.source), self.normalise(pairs.real)
        there = self._transforms(pose, weight, pairs.target_view)
        generated = project(there[:, None], pose)[:, 0]
        # Generated clips must not enter the batch statistics that the frozen generator will apply to real ones.
        self.generator.eval()
        back = self._transforms(generated, weight, pairs.source_view.clamp(min=0))
        self.generator.train()
        candidates, weights = torch.stack([generated, real.pose], 1), torch.stack([weight, real.weight], 1)
        fake, true = self.discriminate(candidates, weights, pose, weight, pairs.target_view).float().unbind(1)
        terms = {
            "adversarial": losses.least_squares(fake, 1),
            "identity": losses.identity(there, back) * (pairs.source_view >= 0),
            "discriminator": (losses.least_squares(fake, 0) + losses.least_squares(true, 1)) / 2,
        }
        if pairs.aligned is not None and self.schedule.losses.reconstruction:
            terms["reconstruction"] = losses.joint_error(generated, self.normalise(pairs.aligned).pose, weight)
        return terms

    def _transforms(self, pose: Tensor, weight: Tensor, view: Tensor) -> Tensor:
        """Q [N, 3, 3], each clip's to its own view."""
        if isinstance(self.generator, paper.Generator):  # whose cost grows with the number of views
            return self.generator.towards(pose, view[:, None])[:, 0]
        return self.generator(pose, weight)[torch.arange(len(view), device=view.device), view]
