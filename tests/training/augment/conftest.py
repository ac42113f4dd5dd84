import pytest
import torch

from training.rng import Rng
from training.simulation.body import to_joints
from training.simulation.camera import Cameras
from training.simulation.walkers import Walkers


@pytest.fixture
def bones():
    """Two seconds of 24 walkers."""
    return Walkers.draw(24, Rng(0)).play(torch.arange(60).expand(24, -1) / 30)


@pytest.fixture
def pixels(bones):
    return Cameras.level(torch.full([len(bones)], 90.0)).film(to_joints(bones), 30)
