from dataclasses import replace

import numpy as np
import pytest
import torch

from gait_sdk import GaitError
from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare import clean_walk, cut_windows
from training.augment.recipe import Recipe
from training.augment.walks_2d import People2D
from training.datasets import open_dataset
from training.fit.batches import Pairs2D
from training.fit.schedule import Optimisation
from training.rng import Rng


@pytest.fixture(scope="module")
def walks(write_dataset):
    return open_dataset(write_dataset("packed", train=4, test=0)).train


def people_2d(*sets, window=60):
    return People2D(sets, [walks.view.astype(float) for walks in sets], Preparation(window=window))


def test_a_short_walk_is_prepared_exactly_as_at_run_time(walks):
    clip = people_2d(walks).crop(np.array([5]), np.random.default_rng(0), "cpu")
    np.testing.assert_array_equal(clip, cut_windows(clean_walk(walks[5], Preparation()), Preparation()))


def test_a_batch_has_different_people_and_repeats_with_its_dice(walks):
    people = people_2d(walks, walks)
    poses, labels = people.batch(8, 3, Recipe(), Rng(1))
    assert poses.shape == (24, 60, 17, 3) and poses.isfinite().all()
    assert labels.bincount().tolist() == [3] * 8
    assert (poses[:, 0, :, 2] > 0).all() and (poses[:, -1, :, 2] == 0).all()
    assert torch.equal(poses, people.batch(8, 3, Recipe(), Rng(1))[0])
    assert not torch.equal(poses, people.batch(8, 3, Recipe(), Rng(2))[0])


def test_the_papers_batch_holds_noisy_copies(walks):
    poses, labels, _ = people_2d(walks).plain_batch(5, 2, Rng(0))
    assert torch.equal(labels[::2], labels[1::2])
    assert 0 < (poses[::2] - poses[1::2]).abs().mean() < 3


def test_a_pair_is_one_person_with_the_real_clip_at_the_target_view(walks):
    people, views = people_2d(walks), (0.0, 180.0)
    pairs = Pairs2D(people, views).batch(Optimisation(1, people=20, clips=1), Rng(0))
    every = people.crop(np.arange(len(walks)), np.random.default_rng(0), "cpu").flatten(1)
    source, real = ((clips.flatten(1)[:, None] == every).all(2).int().argmax(1) for clips in (pairs.source, pairs.real))
    assert (walks.subject[source] == walks.subject[real]).all()
    assert walks.view[real].tolist() == [f"{views[view]:g}" for view in pairs.target_view]
    assert pairs.source_view.tolist() == [{"0": 0, "90": -1, "180": 1}[view] for view in walks.view[source]]


def test_unusable_walks_are_counted_and_too_few_people_stop(walks):
    people = people_2d(replace(walks, lengths=np.where(np.arange(len(walks)) == 3, 2, walks.lengths)))
    assert len(people) == len(walks) - 1 and "too short" in people.skipped[0].reason
    with pytest.raises(GaitError, match=r"(?s)two people.*too short"):
        people_2d(replace(walks, lengths=np.where(walks.subject == "0", walks.lengths, 2)))
