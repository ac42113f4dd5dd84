"""Everything that decides a run's weights, and how a user's choices and data become it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from gait_sdk.errors import GaitError
from training.augment.recipe import TRAINING_RECIPE, Recipe
from training.fit.data import Part, known_views, parts_2d
from training.fit.schedule import ADVERSARIAL_RATE, PAPER_LOSSES, SCHEDULES, Schedule
from training.models import PRESETS, ModelConfig
from training.models.config import HYPERGRAPHS

MAX_VIEWS = 64
OUMVLP_WINDOW = 30  # its walks have 18 to 35 frames

Frozen = TypeVar("Frozen", bound=Any)


@dataclass(frozen=True)
class Settings:
    config: ModelConfig
    schedule: Schedule
    seed: int = 0
    recipe: Recipe = TRAINING_RECIPE


@dataclass(frozen=True)
class Choices:
    """Departures from a preset. None keeps the preset's own."""

    preset: str = "default"
    seed: int = 0
    steps: int | None = None
    lugan_steps: int | None = None
    people: int | None = None
    clips: int | None = None
    rate: float | None = None
    window: int | None = None
    views: tuple[float, ...] | None = None  # empty: no generated views
    levels: tuple[str, ...] | None = None  # empty: plain graph convolution
    blocks: bool = True
    direct_q: bool = False
    paper_losses: bool = False

    def schedule(self, base: Schedule | None = None) -> Schedule:
        base = base or SCHEDULES[self.preset]
        if self.paper_losses and base.losses.reconstruction:
            # With more steps or larger batches the discriminator wins and stops guiding.
            optimisation = replace(base.lugan, rate=ADVERSARIAL_RATE, steps=500, people=16, betas=(0.5, 0.999))
            base = replace(base, losses=PAPER_LOSSES, lugan=optimisation)
        return replace(
            base,
            lugan=_with(base.lugan, steps=self.lugan_steps, people=self.people and min(self.people, base.lugan.people)),
            recognizer=_with(base.recognizer, steps=self.steps, people=self.people, clips=self.clips, rate=self.rate),
        )

    def settings(self, parts: Sequence[Part]) -> Settings:
        config, schedule = PRESETS[self.preset], self.schedule()
        preparation = config.preparation
        if schedule.plain:
            if not parts:
                raise GaitError("the paper preset trains on a data set: give one, such as CASIA-B or OUMVLP-Pose")
            # The paper counts frames as they were filmed.
            preparation = replace(preparation, fps=float(np.median(np.concatenate([p.walks.fps for p in parts]))))
            if all(part.dataset.layout == "oumvlp" for part in parts):
                preparation = replace(preparation, window=OUMVLP_WINDOW)
        if unknown := set(self.levels or ()) - set(HYPERGRAPHS):
            raise GaitError(f"no hypergraph level is called {min(unknown)!r}: choose from {', '.join(HYPERGRAPHS)}")
        config = _with(
            config,
            preparation=_with(preparation, window=self.window),
            views=self._views(config.views, parts if not schedule.losses.reconstruction else ()),
            levels=self.levels and tuple(level for level in HYPERGRAPHS if level in self.levels),
            blocks=self.blocks,
            depth=not self.paper_losses,  # 2D walks cannot teach it
            lu=not self.direct_q,
        )
        return Settings(config, schedule, self.seed)

    def _views(self, views: tuple[float, ...], lugan_parts: Sequence[Part]) -> tuple[float, ...]:
        """Virtual cameras can stand anywhere, but 2D walks teach only their own views."""
        if self.views != () and parts_2d(lugan_parts):
            views = known_views(lugan_parts)
            if len(views) < 2:
                raise GaitError("LUGAN needs walks from two known views or more. To train without it, give --no-views")
            if missing := set(self.views or ()) - set(views):
                raise GaitError(f"the data has no view {min(missing):g}: it has {', '.join(f'{v:g}' for v in views)}")
        views = views if self.views is None else tuple(sorted(set(map(float, self.views))))
        if len(views) > MAX_VIEWS:
            raise GaitError(f"{len(views)} views are more than the limit of {MAX_VIEWS}: choose some with --views")
        return views


def _with(frozen: Frozen, **changes: Any) -> Frozen:
    return replace(frozen, **{name: value for name, value in changes.items() if value is not None})
