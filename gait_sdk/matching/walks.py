"""The evidence of many walks as one table, which is what scoring works on."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.matching.evidence import Evidence
from gait_sdk.matching.measures import MEASURES
from gait_sdk.model.info import EMBEDDING_SIZE

Camera = tuple[str | None, str | None]  # its name and its pose estimator, whose habits act like a camera's


@dataclass(frozen=True)
class Walks:
    vectors: np.ndarray  # [N, D], as the model gave them
    measures: np.ndarray  # [N] of MEASURES
    cameras: Sequence[Camera]
    names: Sequence[str] = ()  # where they are known

    @classmethod
    def of(cls, evidence: Sequence[Evidence], names: Sequence[str] = ()) -> "Walks":
        vectors = np.array([each.embedding for each in evidence], np.float32).reshape(-1, EMBEDDING_SIZE)
        measures = np.frombuffer(b"".join(each.measures.tobytes() for each in evidence), MEASURES)
        return cls(vectors, measures, [as_camera(each.camera, each.estimator) for each in evidence], names)

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: np.ndarray) -> "Walks":
        """By row numbers, or by a mask."""
        rows = np.arange(len(self))[rows]
        names = [self.names[row] for row in rows] if len(self.names) else ()
        return Walks(self.vectors[rows], self.measures[rows], [self.cameras[row] for row in rows], names)


class Groups:
    """Which rows share a label, such as a person's name. Groups are numbered in the order of their first rows."""

    def __init__(self, labels: Iterable[Hashable]) -> None:
        numbers: dict[Any, int] = {}
        self.of_row = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)
        self.labels, self.counts = list(numbers), np.bincount(self.of_row)
        self._order, self._starts = self.of_row.argsort(kind="stable"), self.counts.cumsum() - self.counts
        self.first = self._order[self._starts]

    def __len__(self) -> int:
        return len(self.labels)

    def rows(self) -> list[np.ndarray]:
        return np.split(self._order, self._starts[1:])

    def sum(self, values: np.ndarray) -> np.ndarray:
        """[rows, ...] → [groups, ...]."""
        if values.ndim == 1:
            return np.bincount(self.of_row, values)
        return np.add.reduceat(values[self._order], self._starts)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.sum(values).T / self.counts.astype(values.dtype)).T

    def deviations(self, values: np.ndarray) -> np.ndarray:
        return values - self.mean(values)[self.of_row]


def as_camera(name: str | None, estimator: str | None) -> Camera:
    return name and unicodedata.normalize("NFC", name), estimator


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.finfo(np.float32).tiny)


def at_most(rows: np.ndarray, count: int) -> np.ndarray:
    """Rows from the whole length, evenly spaced."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]


def per_walk(labels: Any, count: int, what: str) -> list[Any]:
    values = list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else []
    if len(values) != count:
        raise InputError(f"{what} must be a list with one entry for each of the {count} walks")
    return values
