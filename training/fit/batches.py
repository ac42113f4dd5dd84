"""Each step's batch, from virtual cameras, from 2D walks, or from both."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gait_sdk.errors import GaitError
from gait_sdk.model.preparation import Preparation
from training.augment.filmed import FilmedPeople
from training.augment.recipe import Recipe
from training.augment.walks_2d import People2D, WalksByPerson, host_random
from training.fit.data import Part, parts_2d
from training.fit.schedule import Optimisation, Schedule
from training.models.lugan import project
from training.rng import Rng
from training.simulation.camera import level_projections

VIEW_TOLERANCE = 9.0  # degrees: a virtual camera this near to a view counts as being there


class People(NamedTuple):
    """The recognizer's batch."""

    poses: Tensor  # [N, window, 17, 3]
    labels: Tensor  # negative for the people of 2D walks; the others are new in each batch
    angles: Tensor | None = None  # [N]: the paper's batches say from which view each clip was filmed, or NaN


class Pairs(NamedTuple):
    """LUGAN's batch. Clips are [N, window, 17, 3], and views are indices [N] into the model's."""

    source: Tensor
    source_view: Tensor  # -1 if it is none of the model's
    target_view: Tensor
    real: Tensor  # the same person at the target view, at another time
    solid: Tensor | None  # the source's true joints, as `Filmed.solid` gives them
    filmed_from: Tensor | None = None  # and the angle of its camera


class Batches:
    def __init__(self, parts: Sequence[Part], preparation: Preparation, recipe: Recipe, device: torch.device) -> None:
        motions, flat = [part.motion for part in parts if part.motion], parts_2d(parts)
        self.filmed = FilmedPeople(motions, preparation, recipe, device)
        self.people_2d = None
        if flat:
            self.people_2d = People2D([part.walks for part in flat], [part.angles for part in flat], preparation)
        self.walks = len(self.people_2d or ()) + sum(len(motion.length) for motion in motions)

    def people(self, schedule: Schedule, rng: Rng) -> People:
        people, clips = schedule.recognizer.people, schedule.recognizer.clips
        parts = []
        if self.people_2d and schedule.plain:
            poses, labels, angles = self.people_2d.plain_batch(people, clips, rng)
            return People(poses, -1 - labels, angles)
        if self.people_2d:
            count = min(max(round(schedule.share_2d * people), 1), self.people_2d.people)
            poses, labels = self.people_2d.batch(count, clips, self.filmed.recipe, rng)
            parts.append(People(poses, -1 - labels))
            people -= count
        if people:
            filmed = self.filmed.batch(people, clips, rng)
            parts.append(People(filmed.poses, filmed.labels))
        return People(*(torch.cat(field) for field in zip(*parts, strict=True) if field[0] is not None))


def view_index(angles: Tensor, views: tuple[float, ...]) -> Tensor | None:
    """Each angle's place among the views, or -1."""
    if not views:
        return None
    found, index = (angles[:, None] == angles.new_tensor(views)).max(1)
    return torch.where(found, index, -1)


class FilmedPairs:
    def __init__(self, people: FilmedPeople, views: tuple[float, ...]) -> None:
        self.people, self.views = people, views

    def batch(self, optimisation: Optimisation, rng: Rng) -> Pairs:
        filmed = self.people.batch(optimisation.people, optimisation.clips, rng)
        views = torch.tensor(self.views, device=rng.device)
        # One target for all of a person's takes, so that each take's truth is another's unaligned real clip.
        target = rng.integers(len(views), optimisation.people).repeat_interleave(optimisation.clips)
        solid = filmed.solid()
        drawn = project(level_projections(views)[target, None], solid)[:, 0].permute(0, 3, 2, 1)
        aligned = torch.cat([drawn, filmed.poses[..., 2:]], -1)
        real = aligned.unflatten(0, (optimisation.people, optimisation.clips)).roll(1, 1).flatten(0, 1)
        apart, nearest = ((filmed.cameras.view[:, None] - views + 180) % 360 - 180).abs().min(1)
        return Pairs(
            filmed.poses, torch.where(apart <= VIEW_TOLERANCE, nearest, -1), target, real, solid, filmed.cameras.view
        )


class Pairs2D:
    def __init__(self, people: People2D, views: tuple[float, ...]) -> None:
        at_view = people.angle[:, None] == np.array(views)
        if missing := [f"{view:g}" for view, seen in zip(views, at_view.any(0), strict=True) if not seen]:
            raise GaitError(f"LUGAN has no usable walk to learn these views from: {', '.join(missing)}")
        self.people, self.view = people, np.where(at_view.any(1), at_view.argmax(1), -1)
        self.targets = WalksByPerson(people.person, np.flatnonzero(self.view >= 0))
        self.sources = np.flatnonzero(self.targets.count[people.person])

    def batch(self, optimisation: Optimisation, rng: Rng) -> Pairs:
        random = host_random(rng)
        source = random.choice(self.sources, optimisation.people * optimisation.clips)
        real = self.targets.pick(self.people.person[source], random)
        clips = [self.people.crop(walks, random, rng.device) for walks in (source, real)]
        views = [torch.from_numpy(self.view[walks]).to(rng.device) for walks in (source, real)]
        return Pairs(clips[0], views[0], views[1], clips[1], None)
