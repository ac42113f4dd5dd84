"""Searching a gallery without changing it.

Both databases look a name up among a connection's temporary tables and views first. So those can stand in for what
format 1 lacks, and hold the vectors that a read-only gallery cannot take, while every query stays as it is.
"""

from gait_sdk.gallery.stores.database import Database
from gait_sdk.gallery.stores.migration import format_2_views
from gait_sdk.gallery.stores.schema import TABLES, create_vector_table, vector_table


class Overlay:
    """Make it in a private transaction. It lasts as long as the connection.

    With a `fingerprint`, that model's vectors can be added to.
    """

    def __init__(self, db: Database, found_format: int, fingerprint: str | None) -> None:
        self._db, self.fingerprint = db, fingerprint
        # A copy of its own, since no other process's progress in embedding shows in the tables made here.
        db.create_table("gait_models", TABLES["gait_models"])
        db.run(f"INSERT INTO gait_models SELECT * FROM {db.schema}.gait_models")
        views = format_2_views(db) if found_format == 1 else {}
        for model, embedded in db.run("SELECT id, embedded FROM gait_models WHERE fingerprint = ?", fingerprint):
            table = vector_table(model)
            stored = views.pop(table, f"SELECT * FROM {db.schema}.{table}")
            create_vector_table(db, model)
            db.run(f"INSERT INTO {table} {stored} WHERE walk <= ?", embedded)
        for table, query in views.items():
            db.run(f"CREATE TEMPORARY VIEW {table} AS {query}")

    def drop_erased(self) -> None:
        """Of the vectors held here, which no other process can reach."""
        for (model,) in self._db.run("SELECT id FROM gait_models WHERE fingerprint = ?", self.fingerprint):
            self._db.run(f"DELETE FROM {vector_table(model)} WHERE walk IN (SELECT walk FROM gait_erased)")
