"""Remove what each camera adds to embeddings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SiteAdapter:
    offsets: dict[str, np.ndarray]

    @classmethod
    def fit(
        cls, embeddings: np.ndarray, cameras: Sequence[str | None], directions: Sequence[object] | None = None
    ) -> "SiteAdapter":
        labels = np.array(cameras)
        return cls({c: embeddings[labels == c].mean(0) - embeddings.mean(0) for c in set(cameras) if c is not None})

    def apply(self, embeddings: np.ndarray, cameras: Sequence[str | None]) -> np.ndarray:
        moved = np.array([e - self.offsets.get(c or "", 0) for e, c in zip(embeddings, cameras, strict=True)])
        return moved / np.linalg.norm(moved, axis=1, keepdims=True)

    def to_bytes(self) -> bytes:
        return json.dumps({c: v.tolist() for c, v in self.offsets.items()}).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "SiteAdapter":
        return cls({c: np.array(v, np.float32) for c, v in json.loads(stored).items()})
