from dataclasses import replace

import pytest
import torch
from torch import nn

from gait_sdk.model.preparation import Preparation
from training.models import PRESETS, GaitModel, paper
from training.models.paper.gan import CODE, SIDE

SMALL = replace(PRESETS["paper"], views=(0.0, 90.0, 180.0), preparation=Preparation(window=12))


@pytest.fixture(scope="module")
def generator():
    torch.manual_seed(0)
    return paper.Generator(SMALL).eval().requires_grad_(False)


def test_without_views_and_hypergraphs_it_has_gaitgraphs_size():
    model = GaitModel(replace(PRESETS["paper"], views=(), levels=()))
    assert sum(parameter.numel() for parameter in model.parameters()) == pytest.approx(0.32e6, rel=0.1)


def test_one_target_view_is_the_same_as_that_row_of_all(generator):
    pose, chosen = torch.randn(2, 2, 17, 12), torch.tensor([[2], [0]])
    every = generator.towards(pose, None)
    torch.testing.assert_close(generator.towards(pose, chosen)[:, 0], every[[0, 1], [2, 0]])
    assert not torch.equal(every[:, 0], every[:, 1])


def test_encoding_the_pose_once_equals_concatenating_it_with_each_view(generator):
    pose, cnn = torch.randn(1, 2, 17, 12), generator.factors[0]
    points = torch.cat([pose, torch.ones(1, 1, 17, 12)], 1)
    *encoder, fuse = generator.views.layers
    view = nn.Sequential(*encoder)(torch.eye(3)[1])
    joined = torch.cat([generator.pose.blocks(points).transpose(1, 3), view.expand(1, 12, 17, CODE)], -1)
    fused = nn.functional.linear(joined, torch.cat([generator.pose.fuse.weight, fuse.weight], 1), fuse.bias)
    naive = cnn.rest(cnn.first(fused.reshape(1, 12, SIDE, SIDE)) + cnn.bias)
    torch.testing.assert_close(cnn(generator.pose(pose), generator.views(), None)[:, 1], naive[:, 0])
