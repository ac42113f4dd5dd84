"""A data set: its training and test walks, how to score them, and what was left out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from training.datasets.labels import degrees, sorted_views
from training.datasets.walks import WalkSet


@dataclass(frozen=True)
class Protocol:
    name: str
    cross_view: bool = True  # each probe view against each single other gallery view; else against the whole gallery
    fixed_split: bool = True  # whether the source says who is a test person
    fixed_roles: bool = True  # whether it says which walks are the gallery
    both_figures: bool = False  # whether papers also report rank-1 without the probes whose person is not enrolled


@dataclass(frozen=True)
class Skipped:
    walk: str
    reason: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """Without a fixed split, everyone is in `train`."""

    source: Path
    layout: str
    protocol: Protocol
    train: WalkSet
    test: WalkSet
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()  # losses smaller than a walk, such as malformed rows

    def __post_init__(self) -> None:
        refuse_overlap(self.source, self.train.people, self.test.people)
        if not len(self.train) + len(self.test):
            raise GaitError("\n".join([f"{self.source} holds no usable walk", *self.notes, *summarise(self.skipped)]))

    @property
    def views(self) -> tuple[str, ...]:
        """The known views, in order."""
        return sorted_views(view for view in np.union1d(self.train.view, self.test.view) if view)

    @property
    def angles(self) -> tuple[float, ...]:
        """A number for each of `views`: its degrees, or its place in the list if any view has a name instead."""
        known = [angle for angle in map(degrees, self.views) if angle is not None]
        return tuple(known if len(known) == len(self.views) else map(float, range(len(self.views))))

    def view_index(self, walks: WalkSet) -> np.ndarray:
        """Each walk's place in `views`, or -1 if its view is unknown."""
        place = {view: index for index, view in enumerate(self.views)}
        return np.array([place.get(view, -1) for view in walks.view], np.int64)

    def scored_walks(self) -> WalkSet:
        """What evaluation uses: the test people, or everyone if the source names none."""
        if not self.protocol.fixed_split:
            return self.train
        if not len(self.test):
            raise GaitError(f"{self.source} holds only training people of {self.protocol.name}: nobody to evaluate on")
        return self.test

    def describe(self) -> list[str]:
        """Lines for the user. They hold names from the source, so pass each through `printable`."""
        parts = {"train": self.train, "test": self.test} if self.protocol.fixed_split else {"all": self.train}
        sizes = [f"{part}: {len(w):,} walks of {len(w.people):,} people" for part, w in parts.items() if len(w)]
        return ["; ".join([self.protocol.name, *sizes]), *self.notes, *summarise(self.skipped)]


def refuse_overlap(source: Path, train: Iterable[str], test: Iterable[str]) -> None:
    if both := sorted(set(train) & set(test)):
        raise GaitError(f"{source}: in both train and test, which would inflate every score: {some(both)}")


def summarise(skipped: Iterable[Skipped], most: int = 8) -> list[str]:
    """A count, then a line for each of the commonest reasons."""
    skipped = list(skipped)
    counts = Counter(item.reason for item in skipped)
    lines = [f"Skipped walks: {len(skipped):,}"] if skipped else []
    for reason, count in counts.most_common(most):
        lines.append(f"  {count:,} × {reason} ({some([item.walk for item in skipped if item.reason == reason], 2)})")
    if len(counts) > most:
        lines.append(f"  {sum(count for _, count in counts.most_common()[most:]):,} for other reasons")
    return lines


def some(names: "list[str] | np.ndarray", most: int = 5) -> str:
    return ", ".join(map(str, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")
