import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.baseline import GaitGraph


def test_the_baseline_costs_what_gaitgraph_does():
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        assert GaitGraph().eval()(torch.rand(1, 60, 17, 3)).shape == (1, 256)
    assert counter.get_total_flops() / 2 == pytest.approx(138e6, rel=0.01)
