"""Search by matrix product over a copy of the vectors in memory, which follows the file change by change."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gait_sdk.gallery.stores.database import Database

BLOCK_ROWS = 8192  # a change copies one block, where a single matrix would need twice its memory to grow


class Block(NamedTuple):
    walks: np.ndarray  # [N], rising
    vectors: np.ndarray  # [N, D]


class MemoryIndex:
    def __init__(self, db: Database, table: str) -> None:
        self._db, self._table = db, table
        self._blocks: list[Block] = []
        self._walks = np.empty(0, np.int64)
        self._erased = db.last_id("gait_erased")

    def update(self) -> int:
        self._drop_erased()
        self._load_new()
        self._walks = np.concatenate([self._walks[:0], *(block.walks for block in self._blocks)])
        return len(self._walks)

    def at(self, positions: np.ndarray) -> list[int]:
        return self._walks[positions].tolist()

    def nearest(self, query: np.ndarray, sizes: Iterable[int]) -> Iterator[list[int]]:
        scores = np.empty(len(self._walks), np.float32)
        query, start = query.astype(np.float32), 0  # a float64 query would convert every block
        for block in self._blocks:
            np.matmul(block.vectors, query, out=scores[start : start + len(block.walks)])
            start += len(block.walks)
        for size in sizes:
            yield self.at(np.argpartition(scores, -size)[-size:])

    def _drop_erased(self) -> None:
        erased = self._db.run("SELECT id, walk FROM gait_erased WHERE id > ? ORDER BY id", self._erased)
        if not erased:
            return
        gone = np.array([walk for _, walk in erased])
        for i, block in enumerate(self._blocks):
            kept = ~np.isin(block.walks, gone)
            if not kept.all():
                self._blocks[i] = Block(block.walks[kept], block.vectors[kept])
        self._blocks = [block for block in self._blocks if len(block.walks)]
        self._erased = erased[-1][0]

    def _load_new(self) -> None:
        sql = f"SELECT walk, vector FROM {self._table} WHERE walk > ? AND vector IS NOT NULL ORDER BY walk LIMIT ?"
        while rows := self._db.run(sql, int(self._blocks[-1].walks[-1]) if self._blocks else 0, BLOCK_ROWS):
            new = Block(np.array([row[0] for row in rows]), self._db.unpack([row[1] for row in rows]))
            if self._blocks and len(self._blocks[-1].walks) + len(rows) <= BLOCK_ROWS:
                self._blocks[-1] = Block(*map(np.concatenate, zip(self._blocks[-1], new, strict=True)))
            else:
                self._blocks.append(new)
