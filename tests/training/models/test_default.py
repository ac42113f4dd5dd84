import math

import pytest
import torch

from gait_sdk.model.preparation import Preparation
from training.augment.detector import OTHER_SIDE
from training.models import GaitModel, ModelConfig
from training.models.experts import EXPERTS
from training.models.layers import upright
from training.models.measures import Measures
from training.models.normalise import Normalise
from training.models.rhythm import BINS, STEPS_PER_SECOND, Rhythm
from training.models.statistics import NearSide
from training.rng import Rng
from training.simulation.body import to_joints
from training.simulation.camera import Cameras
from training.simulation.walkers import Walkers


def filmed(view, people=6):
    """Normalised poses of new people, their frames' weights, and their steps a second."""
    walkers = Walkers.draw(people, Rng(1))
    joints = to_joints(walkers.play(torch.arange(60).expand(people, -1) / 30))
    pixels = Cameras.level(torch.full((people,), float(view))).film(joints, 30)
    pose, weight, *_ = Normalise(Preparation())(torch.cat([pixels, torch.ones_like(pixels[..., :1])], -1))
    return pose, weight, walkers.steps_per_second()


@pytest.mark.parametrize("seed", range(3))
def test_measures_ignore_swapped_sides(seed):
    pose, _, _ = filmed(60)
    swapped = torch.where(Rng(seed).chance(0.5, len(pose), 1, 1, 60), pose[:, :, OTHER_SIDE], pose)
    torch.testing.assert_close(Measures()(swapped), Measures()(pose))


@pytest.mark.parametrize("degrees", [-25, 10, 40])
def test_a_leaning_picture_is_set_upright(degrees):
    pose, weight, _ = filmed(90)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    leaning = torch.einsum("ab,nbjt->najt", torch.tensor([[cos, -sin], [sin, cos]]), pose).contiguous()
    torch.testing.assert_close(upright(leaning, weight)[0], upright(pose, weight)[0], atol=1e-5, rtol=0)


@pytest.mark.parametrize("view", [0, 45, 90, 180])
def test_rhythm_finds_the_cadence_from_any_side(view):
    pose, weight, truth = filmed(view)
    best = Rhythm(60, 30)(pose, weight)[:, -BINS:]
    found = (best @ torch.linspace(*map(math.log, STEPS_PER_SECOND), BINS)).exp()
    torch.testing.assert_close(found, truth, atol=0, rtol=0.05)


@pytest.mark.parametrize(("view", "far_wrist", "near_wrist"), [(90, 10, 9), (270, 9, 10)])
def test_the_near_side_ignores_the_far_arm(view, far_wrist, near_wrist):
    pose, weight, _ = filmed(view)

    def change(joint):
        moved = pose.clone()
        moved[:, :, joint] += 0.1
        before, after = (NearSide()(each, weight) for each in (pose, moved))
        return (after - before).abs().max()

    assert change(far_wrist) < 0.05 * change(near_wrist)


def test_an_expert_is_blind_to_the_parts_that_it_does_not_read():
    source = GaitModel(ModelConfig()).eval().source
    pose, weight, _ = filmed(45)
    other_arms = pose.clone()
    other_arms[:, :, 7:11] *= 1.2
    with torch.no_grad():
        changed = (source(other_arms, weight) != source(pose, weight)).any(2).any(0)
    # The rhythm is read from all limbs.
    assert changed[: len(EXPERTS)].tolist() == ["arms" in parts or "rhythm" in kinds for kinds, parts in EXPERTS]
