"""One model's vectors. Each model has a table to itself, so no query can mix two."""

from collections.abc import Mapping, Sequence

import numpy as np

from gait_sdk.gallery.stores.database import Database, Index
from gait_sdk.gallery.stores.schema import create_vector_table, vector_table
from gait_sdk.matching.walks import NamedWalks
from gait_sdk.model.info import EMBEDDING_SIZE

_IDS_PER_QUERY = 4096


class Vectors:
    """A view that holds for one transaction."""

    def __init__(self, db: Database, fingerprint: str) -> None:
        self._db, self._fingerprint = db, fingerprint
        rows = db.run("SELECT id, embedded FROM gait_models WHERE fingerprint = ?", fingerprint)
        self._model: int = rows[0][0] if rows else 0  # 0 until the model has a table
        self.embedded: int = rows[0][1] if rows else 0  # every walk up to this number has had its turn

    def open_index(self) -> Index | None:
        return self._db.open_index(vector_table(self._model)) if self._model else None

    def extend(self, vectors: Mapping[int, np.ndarray], last: int) -> None:
        """Cover the walks up to `last`, leaving out any that were embedded or erased since they were read."""
        if last <= self.embedded:
            return
        if not self._model:
            self._model = self._db.last_id("gait_models") + 1
            self._db.run("INSERT INTO gait_models VALUES (?, ?, 0)", self._model, self._fingerprint)
            create_vector_table(self._db, self._model)
        self._db.run_many(
            f"INSERT INTO {vector_table(self._model)} (walk, person, vector)"
            f" SELECT id, person, {self._db.vector_in} FROM gait_walks WHERE id = ? AND person IS NOT NULL",
            ((self._db.pack(vectors[walk]), walk) for walk in sorted(vectors) if walk > self.embedded),
        )
        self._db.run("UPDATE gait_models SET embedded = ? WHERE id = ?", last, self._model)
        self.embedded = last

    def fetch(self, walks: Sequence[int]) -> NamedWalks:
        """Those of these walks that have a vector, in order of enrolment."""
        rows, walks = [], sorted(walks)
        for start in range(0, len(walks), _IDS_PER_QUERY):
            numbers = ",".join(map(str, walks[start : start + _IDS_PER_QUERY]))
            rows += self._db.run(
                f"SELECT {self._db.vector_out}, name, camera FROM {vector_table(self._model)} v"
                " JOIN gait_walks w ON w.id = v.walk JOIN gait_people p ON p.id = w.person"
                f" WHERE v.walk IN ({numbers}) ORDER BY v.walk"
            )
        if not rows:
            return NamedWalks(np.empty((0, EMBEDDING_SIZE), np.float32), (), ())
        stored, names, cameras = zip(*rows, strict=True)
        vectors = self._db.unpack(stored)
        # A damaged vector could otherwise outscore every true one.
        if not (np.abs(np.einsum("nd,nd->n", vectors, vectors) - 1) < 0.02).all():
            raise self._db.damaged("a vector is not of unit length")
        return NamedWalks(vectors, names, cameras)
