import pytest
import torch

from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare.gaps import GUESSED
from training.augment.filmed import FilmedPeople
from training.augment.recipe import Recipe
from training.rng import Rng
from training.simulation import body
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


def test_true_views_show_the_same_moments_from_the_angle_asked_for(people):
    batch = people.batch(10, 2, Rng(0))
    front, side = (batch.true_views(torch.full([20], angle), PREPARATION.fps) for angle in (0.0, 90.0))
    assert torch.equal(side[..., 2], batch.poses[..., 2])
    for view, axis in ((front, 2), (side, 0)):
        seen, true = view[:, :, 15, 0] - view[:, :, 16, 0], batch.joints[:, :, 15, axis] - batch.joints[:, :, 16, axis]
        assert torch.stack([seen.flatten(), true.flatten()]).corrcoef()[0, 1] < -0.9
