"""Each step's batch, from virtual cameras, from 2D walks, or from both."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gait_sdk.errors import GaitError
from gait_sdk.model.preparation import Preparation
from training.augment.filmed import FilmedPeople
from training.augment.pictured import PicturedPeople, WalksByPerson, host_random
from training.augment.recipe import Recipe
from training.dice import Dice
from training.fit.data import Part, pictured
from training.fit.schedule import Pace, Schedule

VIEW_TOLERANCE = 9.0  # degrees: a virtual camera this near to a view counts as being there


class People(NamedTuple):
    """The recognizer's batch. A 2D walk is both estimated and recorded."""

    poses: Tensor  # [N, window, 17, 3]
    labels: Tensor
    estimated: Tensor  # [N]: the clip has a pose estimator's proportions and errors
    recorded: Tensor  # [N]: the clip shows a real walker as a sensor saw them


class Pairs(NamedTuple):
    """LUGAN's batch. Clips are [N, window, 17, 3], and views are indices [N] into the model's."""

    source: Tensor
    source_view: Tensor  # -1 if it is none of the model's
    target_view: Tensor
    real: Tensor  # the same person at the target view, at another time
    aligned: Tensor | None  # the source's own moments at the target view


class Batches:
    def __init__(self, parts: Sequence[Part], preparation: Preparation, recipe: Recipe, device: torch.device) -> None:
        motions, flat = [part.motion for part in parts if part.motion], pictured(parts)
        self.filmed = FilmedPeople(motions, preparation, recipe, device)
        self.pictured = None
        if flat:
            self.pictured = PicturedPeople([part.walks for part in flat], [part.angles for part in flat], preparation)
        self.walks = len(self.pictured or ()) + sum(len(motion.length) for motion in motions)

    def people(self, schedule: Schedule, dice: Dice) -> People:
        people, clips = schedule.recognizer.people, schedule.recognizer.clips
        parts = []
        if self.pictured and schedule.plain:
            poses, labels = self.pictured.plain_batch(people, clips, dice)
            return People(poses, labels, torch.zeros_like(labels).bool(), torch.ones_like(labels).bool())
        if self.pictured:
            count = min(max(round(schedule.pictured * people), 1), self.pictured.people)
            poses, labels = self.pictured.batch(count, clips, self.filmed.recipe, dice)
            every = torch.ones_like(labels).bool()
            parts.append(People(poses, -1 - labels, every, every))
            people -= count
        if people:
            filmed = self.filmed.batch(people, clips, dice)
            parts.append(People(filmed.poses, filmed.labels, filmed.wild, ~filmed.wild))
        return People._make(map(torch.cat, zip(*parts, strict=True)))


class FilmedPairs:
    def __init__(self, people: FilmedPeople, views: tuple[float, ...]) -> None:
        self.people, self.views = people, views

    def batch(self, pace: Pace, dice: Dice) -> Pairs:
        filmed = self.people.batch(pace.people, pace.clips, dice)
        views = torch.tensor(self.views, device=dice.device)
        # One target for all of a person's takes, so that each take's truth is another's unaligned real clip.
        target = dice.integers(len(views), pace.people).repeat_interleave(pace.clips)
        aligned = filmed.true_views(views[target], self.people.preparation.fps)
        real = aligned.unflatten(0, (pace.people, pace.clips)).roll(1, 1).flatten(0, 1)
        apart, nearest = ((filmed.cameras.view[:, None] - views + 180) % 360 - 180).abs().min(1)
        return Pairs(filmed.poses, torch.where(apart <= VIEW_TOLERANCE, nearest, -1), target, real, aligned)


class PicturedPairs:
    def __init__(self, people: PicturedPeople, views: tuple[float, ...]) -> None:
        at_view = people.angle[:, None] == np.array(views)
        if missing := [f"{view:g}" for view, seen in zip(views, at_view.any(0), strict=True) if not seen]:
            raise GaitError(f"LUGAN has no usable walk to learn these views from: {', '.join(missing)}")
        self.people, self.view = people, np.where(at_view.any(1), at_view.argmax(1), -1)
        self.targets = WalksByPerson(people.person, np.flatnonzero(self.view >= 0))
        self.sources = np.flatnonzero(self.targets.count[people.person])

    def batch(self, pace: Pace, dice: Dice) -> Pairs:
        random = host_random(dice)
        source = random.choice(self.sources, pace.people * pace.clips)
        real = self.targets.pick(self.people.person[source], random)
        clips = [self.people.crop(walks, random, dice.device) for walks in (source, real)]
        views = [torch.from_numpy(self.view[walks]).to(dice.device) for walks in (source, real)]
        return Pairs(clips[0], views[0], views[1], clips[1], None)
