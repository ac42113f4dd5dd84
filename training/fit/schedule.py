"""How long and how fast each preset trains."""

import math
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Optimisation:
    """One stage's length, batch and optimiser."""

    rate: float
    steps: int | None = None  # none: as many as `epochs` take
    epochs: int = 0
    people: int = 32  # in a batch, over all processes
    clips: int = 4  # of each person
    weight_decay: float = 0.0
    betas: tuple[float, float] = (0.9, 0.999)
    warm_up: float = 0.05  # share of the steps
    cosine: bool = True

    def total(self, walks: int) -> int:
        """Steps in all. An epoch draws as many people, each by one of their walks, as there are walks."""
        return self.steps or self.epochs * math.ceil(walks / self.people)

    def rate_at(self, step: int, total: int) -> float:
        rising = math.ceil(self.warm_up * total)
        if step < rising:
            return self.rate * (step + 1) / rising
        return self.rate * (0.5 + 0.5 * math.cos(math.pi * (step - rising) / (total - rising)) if self.cosine else 1)


@dataclass(frozen=True)
class LuganLosses:
    adversarial: float = 0.0003
    identity: float = 0.0
    reconstruction: float = 1.0  # needs aligned pairs, which only virtual cameras give
    depth: float = 0.2  # goes with it
    generator_steps: int = 1  # to each step of the discriminator


PAPER_LOSSES = LuganLosses(adversarial=1.0, identity=0.1, reconstruction=0.0)
ADVERSARIAL_RATE = 1e-3  # the highest that is stable without the reconstruction loss


@dataclass(frozen=True)
class Schedule:
    lugan: Optimisation = Optimisation(5e-3, steps=10_000, people=32, clips=2, betas=(0.9, 0.99), warm_up=0.01)
    losses: LuganLosses = field(default_factory=LuganLosses)
    recognizer: Optimisation = Optimisation(6e-3, steps=14_000, weight_decay=0.1, warm_up=0.02)
    temperature: float = 0.1
    share_2d: float = 0.5  # share of a batch's people that 2D walks fill, if there are any; virtual cameras do the rest
    plain: bool = False  # the paper's batches: copies of random walks, with only a crop and Gaussian noise
    held_out: float = 0.1  # share of each set's people, kept for validation and calibration
    validations: int = 5
    keep_statistics: bool = False  # whether batch normalisation keeps those that it starts with


SCHEDULES = {
    "default": Schedule(),
    "paper": Schedule(
        lugan=Optimisation(1e-4, epochs=20, people=32, clips=1, betas=(0.5, 0.999), warm_up=0, cosine=False),
        losses=replace(PAPER_LOSSES, generator_steps=50),
        recognizer=Optimisation(1e-3, epochs=500, people=128, clips=2, warm_up=0, cosine=False),
        temperature=0.01,
        share_2d=1.0,
        plain=True,
        held_out=0.0,
    ),
}
FINETUNE = Schedule(
    recognizer=Optimisation(2e-3, people=32), share_2d=0.3, held_out=0.0, validations=0, keep_statistics=True
)
