"""From format 1 to format 2. The first change migrates a gallery; until then, reading it changes nothing."""

from gait_sdk.gallery.stores.database import Database
from gait_sdk.gallery.stores.schema import FORMAT, TABLES, create_index, name_bucket, vector_tables
from gait_sdk.urls import hide_passwords

_NEW_IN_WALKS = {"estimator": "TEXT", "source": "TEXT", "start_frame": "BIGINT", "enrolled": "BIGINT"}


def migrate(db: Database) -> None:
    """Inside the caller's transaction, so that a failure leaves format 1 whole."""
    for table, (_, added) in _changed_tables(db).items():
        for column, kind in added.items():
            db.run(f"ALTER TABLE {table} ADD COLUMN {column} {kind}")
    db.create_table("gait_revisions", TABLES["gait_revisions"])
    _rebucket_names(db)
    _hide_camera_passwords(db)
    create_index(db, "gait_walks_by_content")
    db.run("UPDATE gait_state SET format = ?", FORMAT)


def format_2_views(db: Database) -> dict[str, str]:
    """For each table that has gained columns, a query that shows its format 1 rows as if they were migrated."""
    views = {}
    for table, (old, added) in _changed_tables(db).items():
        blanks = ", ".join(f"CAST(NULL AS {kind}) AS {column}" for column, kind in added.items())
        views[table] = f"SELECT {old}, {blanks} FROM {db.schema}.{table}"
    return views


def _changed_tables(db: Database) -> dict[str, tuple[str, dict[str, str]]]:
    """Each one's columns in format 1, and the new ones with their types."""
    vectors = ("walk, person, vector", {"measures": db.column_types["bytes"]})
    walks = ("id, person, bucket, camera, fps, keypoints", _NEW_IN_WALKS)
    return {"gait_walks": walks} | dict.fromkeys(vector_tables(db), vectors)


def _rebucket_names(db: Database) -> None:
    people = db.run("SELECT id, bucket, name FROM gait_people WHERE name IS NOT NULL")
    if changed := [(new, person) for person, old, name in people if (new := name_bucket(name)) != old]:
        db.run_many("UPDATE gait_people SET bucket = ? WHERE id = ?", changed)
        db.purge("gait_people", moved=True)


def _hide_camera_passwords(db: Database) -> None:
    cameras = db.run("SELECT DISTINCT camera FROM gait_walks WHERE camera IS NOT NULL")
    if changed := [(new, old) for (old,) in cameras if (new := hide_passwords(old)) != old]:
        db.run_many("UPDATE gait_walks SET camera = ? WHERE camera = ?", changed)
        db.purge("gait_walks", moved=True)
