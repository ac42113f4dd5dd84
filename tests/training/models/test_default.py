import math
from dataclasses import replace

import pytest
import torch

from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare.gaps import GUESSED
from training.models import GaitModel, ModelConfig
from training.models.default.branches import GENERATIVE_HEADS, SOURCE_HEADS
from training.models.default.signals import SOURCE_GROUPS
from training.models.default.statistics import BINS, STEPS_PER_SECOND, Statistics
from training.models.layers import Upright, time_shares
from training.models.normalise import Normalise
from training.rng import Rng
from training.simulation.body import to_joints
from training.simulation.camera import Cameras
from training.simulation.walkers import Walkers


def filmed(view, people=6):
    """Clips of new people, and their steps a second."""
    walkers = Walkers.draw(people, Rng(1))
    joints = to_joints(walkers.play(torch.arange(60).expand(people, -1) / 30))
    pixels = Cameras.level(torch.full((people,), float(view))).film(joints, 30)
    return torch.nn.functional.pad(pixels, (0, 1), value=1.0), walkers.steps_per_second()


def normalised(clips):
    body = Normalise(Preparation(), 2)(clips)
    return body.pose, time_shares(body.weight, 30)


def changed_heads(model, clips, other):
    with torch.no_grad():
        return ((model(clips) - model(other)).abs() > 1e-6).view(-1, 16, 16).any(2).any(0).tolist()


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    return GaitModel(ModelConfig()).eval()


@pytest.mark.parametrize("degrees", [-25, 10, 40])
def test_a_leaning_picture_is_set_upright(degrees):
    pose, shares = normalised(filmed(90)[0])
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    leaning = torch.einsum("ab,nbjt->najt", torch.tensor([[cos, -sin], [sin, cos]]), pose).contiguous()
    torch.testing.assert_close(Upright()(leaning, shares)[0], Upright()(pose, shares)[0], atol=1e-5, rtol=0)


@pytest.mark.parametrize("view", [0, 45, 90, 180])
def test_the_cadence_is_found_from_any_side(view):
    clips, truth = filmed(view)
    pose, shares = normalised(clips)
    statistics = Statistics(2, 30, 15, SOURCE_GROUPS)
    best = torch.cat(statistics(pose, shares.mT), 2)[:, 0, statistics.topics["cadence"]]
    found = (best @ torch.linspace(*map(math.log, STEPS_PER_SECOND), BINS)).exp()
    torch.testing.assert_close(found, truth, atol=0, rtol=0.06)


def test_the_strides_group_ignores_swapped_legs():
    pose, shares = normalised(filmed(60)[0])
    swapped = torch.where(Rng(0).chance(0.5, 6, 1, 1, 30), pose[:, :, [*range(11), 12, 11, 14, 13, 16, 15]], pose)
    statistics = Statistics(2, 30, 15, SOURCE_GROUPS)
    before, after = (torch.cat(statistics(each, shares.mT), 2) for each in (pose, swapped))
    strides = statistics.topics["strides"]
    torch.testing.assert_close(after[..., strides], before[..., strides], atol=1e-4, rtol=0)


def test_a_source_head_is_blind_to_the_arms_unless_it_reads_them(model):
    clips = filmed(45)[0]
    other = clips.clone()
    other[:, :, 7:11, 0] += torch.tensor([0, 0, 0, 60]) * (torch.arange(60) / 4).sin()[:, None]
    # The cadence is read from all limbs.
    expected = ["arms" in head or "cadence" in head for head in SOURCE_HEADS]
    assert changed_heads(model, clips, other)[: len(SOURCE_HEADS)] == expected


def test_the_network_knows_a_guessed_joint_but_no_other_confidence(model):
    clips = filmed(45)[0]
    guessed, unsure = clips.clone(), clips.clone()
    guessed[:, :, 9, 2], unsure[..., 2] = GUESSED, 0.1
    assert any(changed_heads(model, clips, guessed)) and not any(changed_heads(model, clips, unsure))


def test_the_generated_views_pass_through_the_hypergraph_blocks(model):
    clips = filmed(45)[0]
    body = model.normalise(clips)
    views = model.generator(body, model.generative.views).draw(body.pose).detach().requires_grad_()
    seen = []
    with model.generative.hypergraph.register_forward_hook(lambda _, inputs, output: seen.append(output)):
        model.generative(views, body)
    assert torch.autograd.grad(seen[0].sum(), views)[0][:, :, 0].flatten(2).any(2).all()
    assert len(SOURCE_HEADS + GENERATIVE_HEADS) == 16


@pytest.mark.parametrize("changes", [{"views": ()}, {"blocks": False}, {"levels": ()}, {"views": (45.0,)}])
@pytest.mark.parametrize("window", [13, 60])
def test_every_ablation_gives_16_heads_of_unit_length(changes, window):
    model = GaitModel(replace(ModelConfig(preparation=Preparation(window=window)), **changes)).eval()
    lengths = model(filmed(45)[0][:, :window]).view(6, 16, 16).norm(dim=2)
    torch.testing.assert_close(lengths, torch.full((6, 16), 0.25))
