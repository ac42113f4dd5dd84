"""Search by matrix product over a copy of the vectors in memory, which follows the file change by change."""

from typing import NamedTuple

import numpy as np

from gait_sdk.gallery.stores.database import Database

BLOCK_ROWS = 8192  # a change copies one block, where a single matrix would need twice its memory to grow


class Block(NamedTuple):
    walks: np.ndarray  # [N], rising
    people: np.ndarray  # [N]
    vectors: np.ndarray  # [N, D]


class MemoryIndex:
    def __init__(self, db: Database, table: str) -> None:
        self._db, self._table = db, table
        self._blocks: list[Block] = []
        self._walks = self._people = np.empty(0, np.int64)
        self._erased = db.last_id("gait_erased")

    def update(self) -> int:
        self._drop_erased()
        self._load_new()
        self._walks = np.concatenate([self._walks[:0], *(block.walks for block in self._blocks)])
        self._people = np.concatenate([self._people[:0], *(block.people for block in self._blocks)])
        return len(self._walks)

    def nearest(self, query: np.ndarray, walks: int, people: int) -> list[int]:
        scores = np.empty(len(self._walks), np.float32)
        query, start = query.astype(np.float32), 0  # a float64 query would convert every block
        for block in self._blocks:
            np.matmul(block.vectors, query, out=scores[start : start + len(block.walks)])
            start += len(block.walks)
        found = _largest(scores, walks)
        if len(found) < len(scores) and len(set(self._people[found].tolist())) < people:
            leaders = self._each_persons_best(scores)
            found = np.union1d(found, leaders[_largest(scores[leaders], people)])
        return self._walks[found].tolist()

    def _each_persons_best(self, scores: np.ndarray) -> np.ndarray:
        best = np.full(self._people.max() + 1, -np.inf, np.float32)
        np.maximum.at(best, self._people, scores)
        rows = np.flatnonzero(scores == best[self._people])
        return rows[np.unique(self._people[rows], return_index=True)[1]]

    def _drop_erased(self) -> None:
        erased = self._db.run("SELECT id, walk FROM gait_erased WHERE id > ? ORDER BY id", self._erased)
        if not erased:
            return
        gone = np.array([walk for _, walk in erased])
        for i, block in enumerate(self._blocks):
            kept = ~np.isin(block.walks, gone)
            if not kept.all():
                self._blocks[i] = Block(*(column[kept] for column in block))
        self._blocks = [block for block in self._blocks if len(block.walks)]
        self._erased = erased[-1][0]

    def _load_new(self) -> None:
        sql = f"SELECT * FROM {self._table} WHERE walk > ? AND person IS NOT NULL ORDER BY walk LIMIT ?"
        while rows := self._db.run(sql, int(self._blocks[-1].walks[-1]) if self._blocks else 0, BLOCK_ROWS):
            walks, people, vectors = ([row[column] for row in rows] for column in range(3))
            new = Block(np.array(walks), np.array(people), self._db.unpack(vectors))
            if self._blocks and len(self._blocks[-1].walks) + len(rows) <= BLOCK_ROWS:
                self._blocks[-1] = Block(*map(np.concatenate, zip(self._blocks[-1], new, strict=True)))
            else:
                self._blocks.append(new)


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(scores, -count)[-count:] if count < len(scores) else np.arange(len(scores))
