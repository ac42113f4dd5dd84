"""Labelled walks from disk: benchmarks, a user's own folders and packed files."""

from training.datasets.dataset import Dataset, Protocol, Skipped
from training.datasets.walks import WalkSet

__all__ = ["Dataset", "Protocol", "Skipped", "WalkSet"]
