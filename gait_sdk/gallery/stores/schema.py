"""The tables of a gallery. A change to them, or to what their values mean, needs a new `FORMAT`.

Rows that hold a name, keypoints or a vector are only ever appended, or blanked where they lie. Deleting a row,
growing one, or inserting one between others makes SQLite shuffle its neighbours between pages, and that leaves stale
copies which `secure_delete` never clears. Indexes shuffle all the time, so they hold a `bucket` in place of the value.
"""

import zlib

from gait_sdk.gallery.labels import without_spaces
from gait_sdk.gallery.stores.database import Database

FORMAT = 2

TABLES = {
    # One row. `revision` rises with each change; `rate` is the site's chosen share of strangers named, for any model.
    "gait_state": "format INTEGER NOT NULL, revision BIGINT NOT NULL, rate DOUBLE PRECISION",
    # A random token for each revision, by which a process notices that another copy has taken the gallery's place.
    "gait_revisions": "id {key}, token BIGINT NOT NULL",
    "gait_people": "id {key}, bucket INTEGER, name TEXT",
    # Keypoints are little-endian float32 [frames, 17, 3], as they were given: before any model's preparation.
    # `start_frame` counts in `source` at `fps`, and `enrolled` in seconds since 1970.
    "gait_walks": "id {key}, person BIGINT, bucket INTEGER, camera TEXT, fps DOUBLE PRECISION,"
    " estimator TEXT, source TEXT, start_frame BIGINT, enrolled BIGINT, keypoints {bytes}",
    # The numbers of blanked walks, in order, so that other processes can drop them from memory.
    "gait_erased": "id {key}, walk BIGINT NOT NULL",
    # Each model has a table of vectors to itself, which covers the walks up to number `embedded`.
    "gait_models": "id {key}, fingerprint TEXT NOT NULL UNIQUE, embedded BIGINT NOT NULL",
    "gait_tuning": "fingerprint TEXT PRIMARY KEY, adapter {bytes}, calibration TEXT",
}

INDEXES = {
    "gait_people_by_name": "gait_people (bucket) WHERE bucket IS NOT NULL",
    "gait_walks_by_person": "gait_walks (person, bucket) WHERE person IS NOT NULL",
    "gait_walks_by_content": "gait_walks (bucket, length(keypoints)) WHERE bucket IS NOT NULL",
}


def create_tables(db: Database) -> None:
    for table, columns in TABLES.items():
        db.create_table(table, columns)
    for index in INDEXES:
        create_index(db, index)
    db.run("INSERT INTO gait_state VALUES (?, 0, NULL)", FORMAT)


def create_index(db: Database, index: str) -> None:
    db.run(f"CREATE INDEX {index} ON {INDEXES[index]}")


def create_vector_table(db: Database, model: int) -> None:
    db.create_table(vector_table(model), "walk {key}, person BIGINT, vector {vector}, measures {bytes}")


def vector_tables(db: Database) -> list[str]:
    return [vector_table(model) for (model,) in db.run("SELECT id FROM gait_models ORDER BY id")]


def vector_table(model: int) -> str:
    return f"gait_vectors_{model:d}"


def bucket(value: bytes) -> int:
    """Ten bits: enough to find one row in a million quickly, and too few to tell who or what it was."""
    return zlib.crc32(value) % 1024


def name_bucket(name: str) -> int:
    """Names that differ only in spaces share one."""
    return bucket(without_spaces(name).encode())
