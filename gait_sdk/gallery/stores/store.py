"""People and their walks, in any database."""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.gallery.labels import canonical
from gait_sdk.gallery.results import Person
from gait_sdk.gallery.stores.database import Database, MissingGallery, Mode
from gait_sdk.gallery.stores.schema import FORMAT, bucket, vector_table
from gait_sdk.poses.sequence import PoseSequence

BATCH_WALKS = 256
BATCH_BYTES = 16 << 20


class KeptWalk(NamedTuple):
    id: int
    name: str
    camera: str | None
    sequence: PoseSequence


class Store:
    """Every method but `open` and `close` is for use inside `transaction`, which is safe from several threads."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._lock = threading.Lock()
        self._process = os.getpid()
        self._closed = False

    @contextmanager
    def transaction(self, mode: Mode = "read") -> Iterator[int]:
        """Yield the revision, a number that changes whenever the gallery does."""
        if os.getpid() != self._process:
            raise GaitError("a gallery cannot be carried across a fork: open it in the process that uses it")
        with self._lock:
            if self._closed:
                raise GaitError(f"the gallery at {self.db.label} is closed")
            with self.db.transaction(mode):
                self._check_format()
                if mode != "read":
                    self.db.run("UPDATE gait_state SET revision = revision + 1")
                yield self.db.value("SELECT revision FROM gait_state")

    def open(self, create: bool) -> None:
        """Fail early on a foreign file or a server that is down. A gallery that is yet to be made is no failure."""
        try:
            with self.transaction():
                return
        except MissingGallery:
            if create:
                with self.transaction("create"):
                    return

    def close(self) -> None:
        if os.getpid() == self._process:  # a forked child must not hang up its parent's connection
            with self._lock:
                self._closed = True
                self.db.close()

    def names(self) -> list[str]:
        return sorted(name for (name,) in self.db.run("SELECT name FROM gait_people WHERE name IS NOT NULL"))

    def count_people(self) -> int:
        return self.db.value("SELECT count(*) FROM gait_people WHERE bucket IS NOT NULL")

    def count_erased(self) -> int:
        """Of walks, ever."""
        return self.db.last_id("gait_erased")

    def people(self) -> list[Person]:
        walks: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        for name, camera, count in self.db.run(
            "SELECT name, camera, count(*) FROM gait_walks w JOIN gait_people p ON p.id = w.person"
            " GROUP BY name, camera"
        ):
            walks[name][camera] = count
        return [Person(name, seen.total(), tuple(sorted(filter(None, seen)))) for name, seen in sorted(walks.items())]

    def person(self, name: str) -> int:
        person = self.find(name)
        if person is None:
            raise GaitError(f"no one called {name!r} is enrolled in {self.db.label}")
        return person

    def walks_of(self, person: int) -> list[int]:
        return [walk for (walk,) in self.db.run("SELECT id FROM gait_walks WHERE person = ? ORDER BY id", person)]

    def last_walk(self) -> int:
        return self.db.last_id("gait_walks")

    def add(self, name: str, sequence: PoseSequence, camera: str | None) -> int | None:
        """The new walk's number, or None where this person already has this very walk."""
        person = self.find(name)
        if person is None:
            person = self.db.last_id("gait_people") + 1
            self.db.run("INSERT INTO gait_people VALUES (?, ?, ?)", person, bucket(canonical(name).encode()), name)
        keypoints = np.asarray(sequence.keypoints, "<f4").tobytes()
        key, fps = (person, bucket(keypoints)), float(sequence.fps)
        alike = self.db.run("SELECT camera, fps, keypoints FROM gait_walks WHERE person = ? AND bucket = ?", *key)
        if (camera, fps, keypoints) in alike:
            return None
        walk = self.last_walk() + 1
        self.db.run("INSERT INTO gait_walks VALUES (?, ?, ?, ?, ?, ?)", walk, *key, camera, fps, keypoints)
        return walk

    def erase(self, person: int) -> int:
        """Blank the person's name, walks and every model's vectors. Returns the number of walks."""
        walks = self.walks_of(person)
        for (model,) in self.db.run("SELECT id FROM gait_models"):
            self.db.run_many(
                f"UPDATE {vector_table(model)} SET person = NULL, vector = NULL WHERE walk = ?", zip(walks)
            )
        self.db.run(
            "UPDATE gait_walks SET person = NULL, bucket = NULL, camera = NULL, fps = NULL, keypoints = NULL"
            " WHERE person = ?",
            person,
        )
        self.db.run("UPDATE gait_people SET bucket = NULL, name = NULL WHERE id = ?", person)
        self.db.run_many("INSERT INTO gait_erased VALUES (?, ?)", enumerate(walks, self.count_erased() + 1))
        return len(walks)

    def batch_after(self, walk: int) -> tuple[list[KeptWalk], int]:
        """The next few walks, and the number to go on from. Erased ones are passed over, so there may be none."""
        last, size = walk, 0
        sizes = "SELECT id, length(keypoints) FROM gait_walks WHERE id > ? ORDER BY id LIMIT ?"
        for number, length in self.db.run(sizes, walk, BATCH_WALKS):
            last, size = number, size + (length or 0)
            if size >= BATCH_BYTES:
                break
        rows = self.db.run(
            "SELECT w.id, name, camera, keypoints, fps FROM gait_walks w JOIN gait_people p ON p.id = w.person"
            " WHERE w.id > ? AND w.id <= ? ORDER BY w.id",
            walk,
            last,
        )
        return [KeptWalk(number, name, camera, self._sequence(*poses)) for number, name, camera, *poses in rows], last

    def _sequence(self, keypoints: bytes, fps: float) -> PoseSequence:
        try:
            return PoseSequence(np.frombuffer(keypoints, "<f4").reshape(-1, 17, 3), fps)
        except (GaitError, TypeError, ValueError) as error:
            raise self.db.damaged("a walk's keypoints cannot be read") from error

    def find(self, name: str) -> int | None:
        wanted = canonical(name)
        rows = self.db.run("SELECT id, name FROM gait_people WHERE bucket = ?", bucket(wanted.encode()))
        return next((person for person, stored in rows if canonical(stored) == wanted), None)

    def _check_format(self) -> None:
        found = self.db.value("SELECT format FROM gait_state")
        if not isinstance(found, int) or found < 1:
            raise self.db.damaged("it has no format version")
        if found > FORMAT:
            raise GaitError(
                f"the gallery at {self.db.label} has format {found}, and this release reads up to {FORMAT}:"
                " upgrade lugan-gait"
            )
