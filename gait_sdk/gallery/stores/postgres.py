"""A gallery on a PostgreSQL server, searched there by pgvector."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

import numpy as np
import psycopg

from gait_sdk.errors import GaitError
from gait_sdk.gallery.stores.database import WAIT_SECONDS, Database, Index, Mode
from gait_sdk.gallery.stores.postgres_url import PostgresURL
from gait_sdk.gallery.stores.schema import create_tables

_CREATION_LOCK = int.from_bytes(b"GAIT", "big")
_DEFAULTS = {"connect_timeout": "10", "application_name": "gait"}


class Postgres(Database):
    column_types: ClassVar = {"key": "BIGINT PRIMARY KEY", "bytes": "BYTEA", "vector": "vector"}
    vector_in = "?::vector"
    vector_out = "vector_send(vector)"

    def __init__(self, url: str) -> None:
        self._url = PostgresURL(url)
        self.label = repr(self._url)
        self._connection: psycopg.Connection | None = None

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[None]:
        try:
            self._begin(mode)
            if mode != "read":
                self.run("SELECT 1 FROM gait_state FOR UPDATE")
            yield
            self.run("COMMIT")
        except psycopg.Error as error:
            raise self._explain(error) from None
        finally:
            if self._connection is not None:
                try:
                    self._connection.rollback()  # does nothing after a commit
                except psycopg.Error:
                    self.close()

    def run(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        assert self._connection
        cursor = self._connection.execute(sql.replace("?", "%s"), values, binary=True)
        return cursor.fetchall() if cursor.description else []

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        assert self._connection
        self._connection.cursor().executemany(sql.replace("?", "%s"), rows)

    def pack(self, vector: np.ndarray) -> str:
        return str(np.asarray(vector, np.float32).tolist())

    def unpack(self, stored: Sequence[bytes]) -> np.ndarray:
        # pgvector sends four bytes of header, then big-endian floats.
        return np.frombuffer(b"".join(stored), ">f4").reshape(len(stored), -1)[:, 1:].astype(np.float32)

    def open_index(self, table: str) -> Index:
        return ServerIndex(self, table)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _begin(self, mode: Mode) -> None:
        level = "REPEATABLE READ, READ ONLY" if mode == "read" else "READ COMMITTED"
        if self._connection is not None:
            with suppress(psycopg.OperationalError):  # the server restarted, or dropped an idle connection
                self.run(f"BEGIN ISOLATION LEVEL {level}")
                return
            self.close()
        self._connect()
        try:
            self._prepare(create=mode == "create")
        except BaseException:
            self.close()
            raise
        self.run(f"BEGIN ISOLATION LEVEL {level}")

    def _connect(self) -> None:
        try:
            options: dict[str, Any] = _DEFAULTS | self._url.parts | {"client_encoding": "UTF8"}
            self._connection = psycopg.connect(autocommit=True, **options)
            return
        except (psycopg.Error, UnicodeError) as error:
            failure = self._explain(error)
        raise failure  # out here it has no link to psycopg's error, which carries the password

    def _prepare(self, create: bool) -> None:
        self.run(f"SET lock_timeout = '{WAIT_SECONDS}s'")
        if self._exists():
            return
        if not create:
            raise self.missing()
        self.run("BEGIN ISOLATION LEVEL READ COMMITTED")
        self.run("SELECT pg_advisory_xact_lock(?)", _CREATION_LOCK)
        if not self._exists():  # another process may have been quicker
            self.run("CREATE EXTENSION IF NOT EXISTS vector")
            create_tables(self)
        self.run("COMMIT")

    def _exists(self) -> bool:
        return self.value(
            "SELECT count(*) > 0 FROM pg_tables"
            " WHERE tablename = 'gait_state' AND schemaname = ANY(current_schemas(false))"
        )

    def _explain(self, error: Exception) -> GaitError:
        return GaitError(f"cannot use the gallery at {self.label}: {self._url.redact(' '.join(str(error).split()))}")


class ServerIndex:
    """No vector index on purpose: an approximate one can miss the true match, and the thresholds assume it is there."""

    def __init__(self, db: Postgres, table: str) -> None:
        self._db, self._rows = db, f"FROM {table} WHERE vector IS NOT NULL"

    def update(self) -> int:
        return self._db.value(f"SELECT count(*) {self._rows}")

    def at(self, positions: np.ndarray) -> list[int]:
        numbered = f"SELECT walk, row_number() OVER (ORDER BY walk) - 1 AS place {self._rows}"
        sql = f"SELECT walk FROM ({numbered}) AS numbered WHERE place IN (SELECT unnest(?::bigint[]))"
        return [walk for (walk,) in self._db.run(sql, positions.tolist())]

    def nearest(self, query: np.ndarray, walks: int, people: int) -> list[int]:
        # The subquery makes the server read the query's text once, not once a row.
        scored, text = f"walk, person, vector <#> (SELECT ?::vector) AS distance {self._rows}", self._db.pack(query)
        rows = self._db.run(f"SELECT {scored} ORDER BY distance LIMIT ?", text, walks)
        if len(rows) == walks and len({row[1] for row in rows}) < people:
            leaders = f"SELECT DISTINCT ON (person) {scored} ORDER BY person, distance"
            rows += self._db.run(f"SELECT * FROM ({leaders}) AS leaders ORDER BY distance LIMIT ?", text, people)
        return list({row[0] for row in rows})
