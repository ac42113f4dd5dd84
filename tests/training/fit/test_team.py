"""Also the program that `torchrun` starts for these tests."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from training.checkpoint import load_model
from training.fit.batch_norm import shared_statistics
from training.fit.batches import Batches
from training.fit.lugan import LuganStage
from training.fit.recognizer import RecognizerStage
from training.fit.run import Job, train
from training.fit.settings import Choices
from training.fit.starting import new_model
from training.fit.team import Team, join_team

CHOICES = Choices(people=5, clips=3, steps=2, lugan_steps=2)  # 15 clips, so that the shares differ in size


def one_step(team):
    """Each stage's losses, gradients and batch statistics."""
    settings, found = CHOICES.settings([]), {}
    batches = Batches([], settings.config.preparation, settings.recipe, team.device)
    for kind in (LuganStage, RecognizerStage):
        model = new_model(settings)
        # The generator's last layer starts at zero, which would keep every gradient from the layers before it.
        for parameter in model.generator.parameters():
            parameter.data += 0.01 * torch.randn(parameter.shape, generator=torch.Generator().manual_seed(0))
        stage = kind(model, batches, settings.schedule, 0, team)
        with shared_statistics(stage.networks, team):
            found[f"{stage.name} losses"] = torch.tensor(list(stage.step(0).values()))
        for number, optimiser in enumerate(stage.optimisers):
            found[f"{stage.name} gradients {number}"] = torch.cat([p.grad.flatten() for p in optimiser.parameters])
        statistics = [value for name, value in stage.networks.named_buffers() if "running" in name]
        found[f"{stage.name} statistics"] = torch.cat(statistics)
    return found


@pytest.fixture(scope="module")
def two_processes(tmp_path_factory):
    out = tmp_path_factory.mktemp("torchrun")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    subprocess.run([sys.executable, "-m", *torchrun, __file__, out], env=os.environ | loopback, check=True, timeout=600)
    return out


def test_two_processes_give_the_loss_and_gradients_of_one(two_processes):
    alone = one_step(Team(torch.device("cpu")))
    for rank in (0, 1):
        together = load_file(two_processes / f"rank{rank}")
        for name, expected in alone.items():
            assert (together[name] - expected).norm() < 1e-3 * expected.norm(), name


def test_two_processes_finish_a_run(two_processes):
    assert load_model(two_processes / "run").config == CHOICES.settings([]).config


if __name__ == "__main__":
    with join_team("cpu") as joined:
        assert joined.size == 2
        save_file(one_step(joined), Path(sys.argv[1], f"rank{joined.rank}"))
        train(Job(CHOICES.settings([]), [], Path(sys.argv[1], "run"), calibrate=False), joined)
