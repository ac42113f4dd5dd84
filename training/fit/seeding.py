"""Repeatable initial weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from training.rng import Rng


@contextmanager
def seeded(*seeds: int) -> Iterator[None]:
    """Networks built inside depend only on the seeds. The caller's own random state is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(Rng(*seeds).generator.get_state())
        yield
