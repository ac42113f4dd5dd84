"""Labelled walks from disk: benchmarks, a user's own folders and packed files."""

from training.datasets.dataset import Dataset, Protocol, Skipped
from training.datasets.opening import LAYOUTS, open_dataset
from training.datasets.walks import WalkSet

__all__ = ["LAYOUTS", "Dataset", "Protocol", "Skipped", "WalkSet", "open_dataset"]
