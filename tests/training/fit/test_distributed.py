"""Also the program that `torchrun` starts for these tests."""

import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
import torch
from safetensors.torch import load_file, save_file

from training import losses
from training.checkpoint import load_model
from training.fit.batches import Batches
from training.fit.distributed import DistributedContext, distributed_context
from training.fit.lugan import LuganStage
from training.fit.recognizer import RecognizerStage
from training.fit.run import Job, train
from training.fit.settings import Choices
from training.fit.starting import new_model

CHOICES = Choices(people=5, clips=3, steps=2, lugan_steps=2)


def contrastive_gradient(context):
    """Of a small network, on one batch that the processes divide."""
    torch.manual_seed(0)
    network, rows, labels = torch.nn.Linear(4, 3), torch.randn(12, 4), torch.arange(12) % 4
    forward = context.parallel(network, network)
    features = context.all_gather(forward(rows.chunk(context.world_size)[context.rank]))
    losses.supervised_contrastive(features, labels, 0.5).backward()
    return network.weight.grad


def some_steps(context):
    """Each stage's weights afterwards, this process's clips, and the labels that its loss saw."""
    settings, found = CHOICES.settings([]), {}
    schedule = replace(settings.schedule, losses=replace(settings.schedule.losses, generator_steps=2))
    batches = Batches([], settings.config.preparation, settings.recipe, context.device)
    with patch("training.fit.recognizer.supervised_contrastive", wraps=losses.supervised_contrastive) as loss:
        for kind in (LuganStage, RecognizerStage):
            stage = kind(new_model(settings), batches, schedule, 0, context)
            for step in (0, 1, 2):
                stage.step(step)
            found[stage.name] = torch.nn.utils.parameters_to_vector(stage.networks.parameters())
    return found | {"labels": loss.call_args.args[1], "clips": batches.people(stage.schedule, stage.rng(0)).poses}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("torchrun")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    subprocess.run([sys.executable, "-m", *torchrun, __file__, out], env=os.environ | loopback, check=True, timeout=600)
    return out


@pytest.fixture(scope="module")
def ranks(out):
    return [load_file(out / f"rank{rank}") for rank in (0, 1)]


def test_two_processes_give_the_gradient_of_one(ranks):
    for rank in ranks:
        torch.testing.assert_close(rank["gradient"], contrastive_gradient(DistributedContext(torch.device("cpu"))))


def test_each_process_has_its_own_people_and_no_two_share_a_label(ranks):
    first, second = (rank["clips"].flatten(1) for rank in ranks)
    assert len(first) == len(second) == 3 * CHOICES.clips and torch.cdist(first, second).min() > 1
    assert torch.equal(ranks[0]["labels"], ranks[1]["labels"])
    assert ranks[0]["labels"].unique(return_counts=True)[1].tolist() == [CHOICES.clips] * 6


def test_the_processes_keep_the_same_weights_and_finish_a_run(ranks, out):
    assert all(torch.equal(ranks[0][stage.name], ranks[1][stage.name]) for stage in (LuganStage, RecognizerStage))
    assert load_model(out / "run").config == CHOICES.settings([]).config


if __name__ == "__main__":
    with distributed_context("cpu") as joined:
        assert joined.world_size == 2
        results = some_steps(joined) | {"gradient": contrastive_gradient(joined)}
        save_file(results, Path(sys.argv[1], f"rank{joined.rank}"))
        train(Job(CHOICES.settings([]), [], Path(sys.argv[1], "run"), calibrate=False), joined)
