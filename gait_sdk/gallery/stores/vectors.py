"""One model's vectors. Each model has a table to itself, so no query can mix two."""

from collections.abc import Mapping, Sequence

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.gallery.labels import storable
from gait_sdk.gallery.stores.database import Database, Index, listed
from gait_sdk.gallery.stores.schema import create_vector_table, vector_table
from gait_sdk.matching.evidence import Evidence, remeasure
from gait_sdk.matching.measures import MEASURES
from gait_sdk.matching.walks import Walks, as_camera
from gait_sdk.poses.sequence import PoseSequence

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

    def extend(self, evidence: Mapping[int, Evidence], last: int) -> None:
        """Cover the walks up to `last`, leaving out any that were embedded or erased since they were read."""
        if last <= self.embedded:
            return
        if not self._model:
            self._model = self._db.last_id("gait_models") + 1
            self._db.run("INSERT INTO gait_models VALUES (?, ?, 0)", self._model, self._fingerprint)
            create_vector_table(self._db, self._model)
        self._db.run_many(
            f"INSERT INTO {vector_table(self._model)} (walk, person, vector, measures)"
            f" SELECT id, person, {self._db.vector_in}, ? FROM gait_walks WHERE id = ? AND person IS NOT NULL",
            (
                (self._db.pack(evidence[walk].embedding), evidence[walk].measures.tobytes(), walk)
                for walk in sorted(evidence)
                if walk > self.embedded
            ),
        )
        self._db.run("UPDATE gait_models SET embedded = ? WHERE id = ?", last, self._model)
        self.embedded = last

    def fetch(self, walks: Sequence[int]) -> tuple[list[int], Walks]:
        """Those of these walks that have a vector, in order of enrolment, and their numbers."""
        rows, walks = [], sorted(walks) if self._model else []
        for start in range(0, len(walks), _IDS_PER_QUERY):
            # Format 1 kept no measures, so those come from the keypoints.
            rows += self._db.run(
                f"SELECT v.walk, {self._db.vector_out}, name, camera, estimator, measures, fps,"
                f" CASE WHEN measures IS NULL THEN keypoints END FROM {vector_table(self._model)} v"
                " JOIN gait_walks w ON w.id = v.walk JOIN gait_people p ON p.id = w.person"
                f" WHERE v.walk IN ({listed(walks[start : start + _IDS_PER_QUERY])}) ORDER BY v.walk"
            )
        if not rows:
            return [], Walks.of([])
        numbers, stored, names, cameras, estimators, *measured = zip(*rows, strict=True)
        vectors = self._db.unpack(stored)
        # A damaged vector could otherwise outscore every true one.
        if not (np.abs(np.einsum("nd,nd->n", vectors, vectors) - 1) < 0.02).all():
            raise self._db.damaged("a vector is not of unit length")
        try:
            measures = np.frombuffer(b"".join(map(_measures, *measured)), MEASURES).reshape(len(rows))
        except (GaitError, TypeError, ValueError) as error:
            raise self._db.damaged("a walk's measures cannot be read") from error
        filmed = list(zip(cameras, estimators, strict=True))
        known = {(name, estimator): as_camera(storable(name), estimator) for name, estimator in set(filmed)}
        return list(numbers), Walks(vectors, measures, [known[camera] for camera in filmed], names)


def _measures(stored: bytes | None, fps: float, keypoints: bytes) -> bytes:
    return stored or remeasure(PoseSequence(np.frombuffer(keypoints, "<f4").reshape(-1, 17, 3), fps)).tobytes()
