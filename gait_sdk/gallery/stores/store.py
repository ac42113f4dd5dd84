"""People and their walks, in any database."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError, InputError, UnknownName
from gait_sdk.gallery.labels import canonical, storable, without_spaces
from gait_sdk.gallery.results import EnrolledWalk, Person
from gait_sdk.gallery.stores.database import listed
from gait_sdk.gallery.stores.schema import bucket, name_bucket, vector_tables
from gait_sdk.gallery.stores.session import Session
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.urls import passwords_in

BATCH_WALKS = 256
BATCH_BYTES = 16 << 20

_CONTENT = ("camera", "fps", "estimator", "source", "start_frame", "enrolled", "keypoints")
_COLUMNS = ("person", "bucket", *_CONTENT)
_LARGEST_ID = 2**63 - 1


class Store(Session):
    """Every method here is for use inside `transaction`."""

    def names(self) -> list[str]:
        return sorted(name for (name,) in self.db.run("SELECT name FROM gait_people WHERE name IS NOT NULL"))

    def count_people(self) -> int:
        return self.db.value("SELECT count(*) FROM gait_people WHERE bucket IS NOT NULL")

    def people(self) -> list[Person]:
        walks: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
        for name, camera, count in self.db.run(
            "SELECT name, camera, count(*) FROM gait_walks w JOIN gait_people p ON p.id = w.person"
            " GROUP BY name, camera"
        ):
            walks[name][storable(camera)] += count
        return [Person(name, seen.total(), tuple(sorted(filter(None, seen)))) for name, seen in sorted(walks.items())]

    def cameras(self) -> dict[str, int]:
        rows = self.db.run("SELECT camera, count(*) FROM gait_walks WHERE camera IS NOT NULL GROUP BY camera")
        return dict(sorted((str(storable(camera)), count) for camera, count in rows))

    def find(self, name: str) -> int | None:
        wanted = canonical(name)
        return next((person for person, stored in self._spelled_alike(name) if canonical(stored) == wanted), None)

    def person(self, name: str) -> int:
        person = self.find(name)
        if person is None:
            raise UnknownName(f"no one called {name!r} is enrolled in {self.db.label}")
        return person

    def walks_of(self, person: int) -> list[int]:
        return [walk for (walk,) in self.db.run("SELECT id FROM gait_walks WHERE person = ? ORDER BY id", person)]

    def last_walk(self) -> int:
        return self.db.last_id("gait_walks")

    def read_walks(self, person: int) -> list[EnrolledWalk]:
        return self._read("w.person = ?", person)

    def read_numbered(self, walks: Sequence[int]) -> list[EnrolledWalk]:
        return self._read(f"w.id IN ({listed(walks)})")

    def some_people(self, count: int) -> list[int]:
        """A sample that seldom changes as others are enrolled."""
        sql = "SELECT id FROM gait_people WHERE bucket IS NOT NULL ORDER BY bucket, id LIMIT ?"
        return [person for (person,) in reversed(self.db.run(sql, count))]

    def walk_numbers(self, people: Sequence[int]) -> list[tuple[Any, ...]]:
        """These people's walks, as (person, walk)."""
        return self.db.run(f"SELECT person, id FROM gait_walks WHERE person IN ({listed(people)}) ORDER BY id")

    def owners(self, walks: Sequence[int]) -> list[int]:
        return [one for (one,) in self.db.run(f"SELECT DISTINCT person FROM gait_walks WHERE id IN ({listed(walks)})")]

    def add(self, name: str, sequence: PoseSequence, camera: str | None) -> int | None:
        """The new walk's number, or None where this person already has this very walk."""
        if not abs(sequence.start_frame) <= _LARGEST_ID:
            raise InputError(f"cannot enrol {name!r}: a walk cannot start at frame {sequence.start_frame}")
        return self._insert(name, sequence, camera, int(sequence.start_frame), int(time.time()), checked=True)

    def add_copy(self, walk: EnrolledWalk, checked: bool) -> int | None:
        """`add` for another gallery's walk. Unless `checked`, it may repeat someone else's walk or name."""
        enrolled = None if walk.enrolled is None else int(walk.enrolled.timestamp())
        return self._insert(walk.name, walk.sequence, walk.camera, walk.start_frame, enrolled, checked)

    def rename(self, person: int, name: str) -> None:
        self._check_free(name, person)
        self.db.run("UPDATE gait_people SET bucket = ?, name = ? WHERE id = ?", name_bucket(name), name, person)
        self.db.purge("gait_people", moved=True)

    def erase(self, person: int) -> int:
        """Blank the person's name, walks and every model's vectors. Returns the number of walks."""
        walks = self.walks_of(person)
        self._blank(walks)
        self.db.run("UPDATE gait_people SET bucket = NULL, name = NULL WHERE id = ?", person)
        self.db.purge("gait_people")
        return len(walks)

    def erase_walk(self, walk: int) -> str:
        """Returns whose it was. The name goes with the last walk."""
        sql = "SELECT p.id, name FROM gait_walks w JOIN gait_people p ON p.id = w.person WHERE w.id = ?"
        rows = self.db.run(sql, walk) if 0 < walk <= _LARGEST_ID else []
        if not rows:
            raise UnknownName(f"no walk has the id {walk} in {self.db.label}")
        person, name = rows[0]
        self._blank([walk])
        if not self.walks_of(person):
            self.erase(person)
        return name

    def batch_after(self, walk: int) -> tuple[list[EnrolledWalk], int]:
        """The next few walks, and the number to go on from. Erased ones are passed over, so there may be none."""
        last, size = walk, 0
        sizes = "SELECT id, length(keypoints) FROM gait_walks WHERE id > ? ORDER BY id LIMIT ?"
        for number, length in self.db.run(sizes, walk, BATCH_WALKS):
            last, size = number, size + (length or 0)
            if size >= BATCH_BYTES:
                break
        return self._read("w.id > ? AND w.id <= ?", walk, last), last

    def _spelled_alike(self, name: str) -> list[tuple[int, str]]:
        """The people in this name's bucket. Format 1 took buckets with the spaces left in."""
        key = bucket(canonical(name).encode()) if self.format == 1 else name_bucket(name)
        return self.db.run("SELECT id, name FROM gait_people WHERE bucket = ?", key)

    def _check_free(self, name: str, person: int | None = None) -> None:
        if passwords_in(name):
            raise InputError(f"the name {name!r} holds a password")
        wanted = without_spaces(name)
        for other, stored in self._spelled_alike(name):
            if other != person and without_spaces(stored) == wanted:
                if canonical(stored) == canonical(name):
                    raise InputError(f"someone called {stored!r} is already enrolled")
                raise InputError(f"{name!r} differs only in spaces from {stored!r}, who is enrolled: use that spelling")

    def _insert(
        self,
        name: str,
        sequence: PoseSequence,
        camera: str | None,
        start_frame: int | None,
        enrolled: int | None,
        checked: bool,
    ) -> int | None:
        person = self.find(name)
        if person is None:
            if checked:
                self._check_free(name)
            person = self.db.last_id("gait_people") + 1
            self.db.run("INSERT INTO gait_people VALUES (?, ?, ?)", person, name_bucket(name), name)
        keypoints = np.asarray(sequence.keypoints, "<f4").tobytes()
        key, fps, camera = bucket(keypoints), float(sequence.fps), storable(camera)
        same = self.db.run(
            "SELECT person, camera, fps, w.id, name FROM gait_walks w JOIN gait_people p ON p.id = w.person"
            " WHERE w.bucket = ? AND length(keypoints) = ? AND keypoints = ?",
            *(key, len(keypoints), keypoints),
        )
        if any(row[:3] == (person, camera, fps) for row in same):
            return None
        for owner, _, _, number, other in same:
            if checked and owner != person:
                raise InputError(f"cannot enrol {name!r}: {other!r} already has this very walk, as walk {number}")
        walk = self.last_walk() + 1
        self.db.run(
            f"INSERT INTO gait_walks (id, {', '.join(_COLUMNS)}) VALUES (?{', ?' * len(_COLUMNS)})",
            *(walk, person, key, camera, fps, storable(sequence.estimator), storable(sequence.source)),
            *(start_frame, enrolled, keypoints),
        )
        return walk

    def _blank(self, walks: Sequence[int]) -> None:
        for table in vector_tables(self.db):
            sql = f"UPDATE {table} SET person = NULL, vector = NULL, measures = NULL WHERE walk = ?"
            self.db.run_many(sql, zip(walks))
            self.db.purge(table)
        blanks = ", ".join(f"{column} = NULL" for column in _COLUMNS)
        self.db.run_many(f"UPDATE gait_walks SET {blanks} WHERE id = ?", zip(walks))
        self.db.purge("gait_walks")
        self.db.run_many("INSERT INTO gait_erased VALUES (?, ?)", enumerate(walks, self.db.last_id("gait_erased") + 1))

    def _read(self, condition: str, *values: object) -> list[EnrolledWalk]:
        rows = self.db.run(
            f"SELECT w.id, name, {', '.join(_CONTENT)} FROM gait_walks w JOIN gait_people p ON p.id = w.person"
            f" WHERE {condition} ORDER BY w.id",
            *values,
        )
        try:
            return [_as_walk(row) for row in rows]
        except (GaitError, TypeError, ValueError, OverflowError) as error:
            raise self.db.damaged("a walk cannot be read") from error


def _as_walk(row: tuple[Any, ...]) -> EnrolledWalk:
    number, name, camera, fps, estimator, source, start, enrolled, keypoints = row
    poses = np.frombuffer(keypoints, "<f4").reshape(-1, 17, 3)
    sequence = PoseSequence(poses, fps, start_frame=start or 0, source=source, estimator=estimator)
    return EnrolledWalk(
        number,
        name,
        storable(camera),
        source,
        estimator,
        start_frame=start,
        start_seconds=None if start is None else start / fps,
        enrolled=None if enrolled is None else datetime.fromtimestamp(enrolled, timezone.utc),
        seconds=sequence.seconds,
        sequence=sequence,
    )
