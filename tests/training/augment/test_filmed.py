from dataclasses import replace

import pytest
import torch

from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare.gaps import GUESSED
from training.augment.filmed import FilmedPeople
from training.augment.recipe import Recipe
from training.models.lugan import project
from training.rng import Rng
from training.simulation import body
from training.simulation.camera import Cameras, level_projections
from training.simulation.motion import load_motion

PREPARATION = Preparation(window=24)


@pytest.fixture(scope="module", params=["simulated", "recorded"])
def people(request, write_dataset):
    sets = [load_motion(write_dataset("motion", test=0))] if request.param == "recorded" else []
    return FilmedPeople(sets, PREPARATION, Recipe(), torch.device("cpu"))


@pytest.mark.parametrize("count", [1, 2, 3, 10])
def test_a_batch_has_the_people_and_takes_asked_for(people, count):
    batch = people.batch(count, 3, Rng(0))
    assert batch.poses.shape == batch.joints.shape == (3 * count, 24, 17, 3) and batch.poses.isfinite().all()
    assert batch.labels.bincount().tolist() == [3] * count
    assert len(batch.cameras.view.unique()) == 3 * count


def test_a_batch_depends_only_on_its_seed(people):
    first, other, again = (people.batch(10, 2, Rng(seed)).poses for seed in (0, 1, 0))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_missing_joints_arrive_as_the_runtime_guesses_them():
    people = FilmedPeople([], PREPARATION, Recipe(faceless=1, missing=0, short=0), torch.device("cpu"))
    poses = people.batch(4, 2, Rng(0)).poses
    assert (poses[:, :, :5, 2] == GUESSED).all() and (poses[:, :, 5:, 2] > 0.2).all()
    assert (poses[:, :, :5, :2] == poses[:, :, :1, :2]).all()


def test_a_label_stands_for_one_build(people):
    batch = people.batch(10, 2, Rng(0))
    build = body.lengths(body.to_bones(batch.joints)).mean(1)[..., 0]
    nearest = torch.cdist(build, build).fill_diagonal_(torch.inf).argmin(1)
    assert (batch.labels[nearest] == batch.labels).float().mean() >= 0.8


def test_the_true_views_are_what_a_level_camera_films(people):
    batch, views = people.batch(10, 2, Rng(0)), torch.linspace(0, 340, 20)
    drawn = project(level_projections(views)[:, None], batch.solid())[:, 0].permute(0, 3, 2, 1)
    filmed = replace(Cameras.level(views), speed=torch.zeros(20)).film(batch.joints, PREPARATION.fps)
    filmed = filmed - filmed[:, :, 11:13].mean(2, keepdim=True)
    assert torch.cosine_similarity(drawn.flatten(1), filmed.flatten(1)).min() > 0.999
