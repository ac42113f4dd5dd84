import functools
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run side by side on small inputs, where a thread for every core only gets in the way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not shutil.which("nvidia-smi"):
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(scope="session")
def shared():
    """Real walks and pose files. Their terms keep them out of the repository, so these tests are optional."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the research data is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def sdk():
    from gait_sdk import GaitSDK

    with GaitSDK() as bundled:
        yield bundled


@functools.cache
def _simulated_walk(person, view, take, seconds, fps):
    import torch

    from training.rng import Rng
    from training.simulation.body import to_joints
    from training.simulation.camera import Cameras
    from training.simulation.studio import DRIFT, JITTER
    from training.simulation.walkers import Walkers

    takes = 16
    rng = Rng(person, round(view), take)
    times = rng.uniform(0, 2, 1, 1) + torch.arange(round(seconds * fps)) / fps
    own = Rng(person)
    walker = Walkers.draw(1, own).varied(takes, DRIFT, own)[[take % takes]]
    joints = to_joints(walker.play(times))
    cameras = Cameras.studio(torch.tensor([view]), rng)
    pixels = cameras.film(joints + JITTER * rng.normal(*joints.shape), fps)[0]
    return torch.cat([pixels, torch.ones_like(pixels[..., :1])], -1).numpy()


@pytest.fixture(scope="session")
def walk():
    """Makes a simulated walk [T, 17, 3]. Another `fps` gives the same walk, filmed at that rate."""

    def make(person=0, view=90, take=0, seconds=4.0, fps=30.0):
        return _simulated_walk(person, view, take, seconds, fps).copy()

    return make


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
