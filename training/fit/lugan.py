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
from training.models.lugan import Transforms, project
from training.models.normalise import Normalised
from training.simulation.camera import level_projections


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
        self.cameras = level_projections(torch.tensor(model.config.views, device=context.device))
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
        weights, clip = self.schedule.losses, torch.arange(len(pairs.source), device=pairs.source.device)
        body, real = self.normalise(pairs.source), self.normalise(pairs.real)
        there, column = self._transforms(body, pairs.target_view)
        views = there.draw(body.pose)
        generated = views[clip, column]
        pose, weight, real_pose, real_weight = (part[..., :: there.step] for part in (*body[:2], *real[:2]))
        candidates = torch.stack([generated, real_pose], 1), torch.stack([weight, real_weight], 1)
        fake, true = self.discriminate(*candidates, pose, weight, pairs.target_view).float().unbind(1)
        terms = {
            "adversarial": losses.least_squares(fake, 1),
            "discriminator": (losses.least_squares(fake, 0) + losses.least_squares(true, 1)) / 2,
        }
        if weights.identity and there.offsets is None:  # a second lift predicts new depths, so it inverts no Q
            # Generated clips must not enter the batch statistics that the frozen generator will apply to real ones.
            self.generator.eval()
            moved = body._replace(pose=project(there.q[clip, column, None], body.pose)[:, 0])
            back, home = self._transforms(moved, pairs.source_view.clamp(min=0))
            self.generator.train()
            terms["identity"] = losses.identity(there.q[clip, column], back.q[clip, home]) * (pairs.source_view >= 0)
        if weights.reconstruction and pairs.solid is not None:
            solid = pairs.solid[..., :: self.normalise.step * there.step]
            truth = project(self.cameras.expand(len(solid), -1, -1, -1), solid)
            terms["reconstruction"] = losses.joint_error(views, truth, weight)
            if there.offsets is not None and pairs.filmed_from is not None:
                depth = level_projections(pairs.filmed_from)[:, 2:3, :3] @ solid.flatten(2)
                terms["depth"] = losses.joint_error(
                    there.offsets[:, None, 2:], depth.view(-1, 1, 1, *pose.shape[2:]), weight
                )
        return terms

    def _transforms(self, body: Normalised, view: Tensor) -> tuple[Transforms, Tensor]:
        """Transforms that include each clip's to its own `view` [N], and that one's place among them."""
        if isinstance(self.generator, paper.Generator):  # whose cost grows with the number of views
            return Transforms(self.generator.towards(body.pose, view[:, None])), torch.zeros_like(view)
        return self.generator(body), view
