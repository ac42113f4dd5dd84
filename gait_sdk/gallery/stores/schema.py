"""The tables of a gallery. A change to them, or to what their values mean, needs a new `FORMAT`.

Rows that hold a name, keypoints or a vector are only ever appended, or blanked where they lie. Deleting a row, or
inserting one between others, makes SQLite shuffle its neighbours between pages, and that leaves stale copies which
`secure_delete` never clears. Indexes shuffle all the time, so they hold a `bucket` in place of the value.
"""

import zlib

from gait_sdk.gallery.stores.database import Database

FORMAT = 1

_TABLES = (
    # One row. `revision` rises with each change; `rate` is the site's chosen share of strangers named, for any model.
    "CREATE TABLE gait_state (format INTEGER NOT NULL, revision BIGINT NOT NULL, rate DOUBLE PRECISION)",
    f"INSERT INTO gait_state VALUES ({FORMAT}, 0, NULL)",
    "CREATE TABLE gait_people (id {key}, bucket INTEGER, name TEXT)",
    "CREATE INDEX gait_people_by_name ON gait_people (bucket) WHERE bucket IS NOT NULL",
    # Keypoints are little-endian float32 [frames, 17, 3], as they were given: before any model's preparation.
    "CREATE TABLE gait_walks"
    " (id {key}, person BIGINT, bucket INTEGER, camera TEXT, fps DOUBLE PRECISION, keypoints {bytes})",
    "CREATE INDEX gait_walks_by_person ON gait_walks (person, bucket) WHERE person IS NOT NULL",
    # The numbers of blanked walks, in order, so that other processes can drop them from memory.
    "CREATE TABLE gait_erased (id {key}, walk BIGINT NOT NULL)",
    # Each model has a table of vectors to itself, which covers the walks up to number `embedded`.
    "CREATE TABLE gait_models (id {key}, fingerprint TEXT NOT NULL UNIQUE, embedded BIGINT NOT NULL)",
    "CREATE TABLE gait_tuning (fingerprint TEXT PRIMARY KEY, adapter {bytes}, calibration TEXT)",
)


def create_tables(db: Database) -> None:
    for statement in _TABLES:
        db.run(statement.format(**db.column_types))


def create_vector_table(db: Database, model: int) -> None:
    db.run(
        f"CREATE TABLE {vector_table(model)} (walk {{key}}, person BIGINT, vector {{vector}})".format(**db.column_types)
    )


def vector_table(model: int) -> str:
    return f"gait_vectors_{model:d}"


def bucket(value: bytes) -> int:
    """Ten bits: enough to find one row in a million quickly, and too few to tell who or what it was."""
    return zlib.crc32(value) % 1024
