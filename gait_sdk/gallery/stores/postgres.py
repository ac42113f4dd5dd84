"""A gallery on a PostgreSQL server, searched there by pgvector."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import psycopg
from psycopg.errors import InsufficientPrivilege, ReadOnlySqlTransaction

from gait_sdk.errors import GaitError, StoreUnavailable
from gait_sdk.gallery.stores.database import WAIT_SECONDS, Database, Index, Mode, ReadOnlyGallery
from gait_sdk.gallery.stores.postgres_url import PostgresURL
from gait_sdk.gallery.stores.schema import create_tables
from gait_sdk.logs import get_logger

_CREATION_LOCK = int.from_bytes(b"GAIT", "big")
_DEFAULTS = {"connect_timeout": "10", "application_name": "gait"}
_BEGIN = {"read": "REPEATABLE READ, READ ONLY", "private": "REPEATABLE READ, READ WRITE"}
_FIRST_NAME = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^,\s]*))')
SNAPSHOT_WAIT_SECONDS = 5  # for transactions that can still see erased rows

log = get_logger(__name__)


class Postgres(Database):
    pgvector: str  # SQL for the extension's schema

    def __init__(self, url: str) -> None:
        self._url = PostgresURL(url)
        self.label = repr(self._url)
        self._connection: psycopg.Connection | None = None
        self._made = False  # whether the schema is known to hold the tables
        self._to_purge: set[str] = set()

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[None]:
        self.mode, self._to_purge = mode, set()
        try:
            self._begin(mode)
            if not self._made:
                self._find_tables(create=mode == "create")
            if mode in ("write", "create"):
                self.run("SELECT 1 FROM gait_state FOR UPDATE")
            yield
            change = self.value("SELECT txid_current()") if self._to_purge else None
            self.run("COMMIT")
            self._made = True
            if change is not None:
                self._rewrite_tables(change)
        except psycopg.Error as error:
            self._made = False  # the tables may have been dropped
            raise self._explain(error) from None
        finally:
            if self._connection is not None:
                try:
                    self._connection.rollback()  # does nothing after a commit
                except psycopg.Error:
                    self.close()

    def run(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        assert self._connection
        cursor = self._connection.execute(sql.replace("?", "%s") if values else sql, values or None, binary=True)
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

    def create_table(self, name: str, columns: str) -> None:
        """Roles get the rights that they have on the walks, and the planner's statistics keep no personal values."""
        super().create_table(name, columns)
        for (column,) in self.run(
            "SELECT attname::text FROM pg_attribute WHERE attrelid = ?::text::regclass AND attlen < 0", name
        ):
            self.run(f"ALTER TABLE {name} ALTER {column} SET STATISTICS 0")
        for right, role in self.run(
            "SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END"
            " FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass('gait_walks')"
        ):
            self.run(f"GRANT {right} ON {name} TO {role}")

    def purge(self, table: str, moved: bool = False) -> None:
        self._to_purge.add(table)  # VACUUM cannot run inside a transaction

    def stamp(self) -> int:
        return self.value("SELECT 'gait_state'::regclass::oid")

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _begin(self, mode: Mode) -> None:
        begin = f"BEGIN ISOLATION LEVEL {_BEGIN.get(mode, 'READ COMMITTED')}"
        if self._connection is not None:
            with suppress(psycopg.OperationalError):  # the server restarted, or dropped an idle connection
                self.run(begin)
                return
            self.close()
        self._connect()
        try:
            self.run(f"SET lock_timeout = '{WAIT_SECONDS}s'")
            self._pin_schema()
        except BaseException:
            self.close()
            raise
        self.run(begin)

    def _connect(self) -> None:
        try:
            options: dict[str, Any] = _DEFAULTS | self._url.parts | {"client_encoding": "UTF8"}
            self._connection = psycopg.connect(autocommit=True, **options)
            self.connections, self._made = self.connections + 1, False
            return
        except (psycopg.Error, UnicodeError) as error:
            failure = self._explain(error)
        raise failure  # out here it has no link to psycopg's error, which carries the password

    def _pin_schema(self) -> None:
        """Keep only the search path's first schema. The server would look for tables in the next: another gallery's."""
        path, current, self.schema = self.run(
            "SELECT current_setting('search_path'), current_schema()::text, quote_ident(current_schema())"
        )[0]
        first = _FIRST_NAME.match(path)
        assert first
        wanted = first[2].lower() if first[1] is None else first[1].replace('""', '"')
        if current is None or wanted not in (current, "$user"):
            raise StoreUnavailable(
                f"cannot use the gallery at {self.label}: the schema {wanted!r} does not exist,"
                " or this role may not use it. CREATE SCHEMA makes one"
            )
        self.run(f"SET search_path = {self.schema}")

    def _find_tables(self, create: bool) -> None:
        """They are made in the transaction of the first change, so that its failure leaves no empty gallery."""
        sql = "SELECT count(*) > 0 FROM pg_tables WHERE tablename = 'gait_state' AND schemaname = current_schema()"
        exists = self.value(sql)
        if not exists:
            if not create:
                raise self.missing()
            self.run("SELECT pg_advisory_xact_lock(?)", _CREATION_LOCK)
            self.run("CREATE EXTENSION IF NOT EXISTS vector")
            exists = self.value(sql)  # another process may have been quicker
        self.pgvector = self.value("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'")
        self.column_types = {"key": "BIGINT PRIMARY KEY", "bytes": "BYTEA", "vector": f"{self.pgvector}.vector"}
        self.vector_in, self.vector_out = f"?::{self.pgvector}.vector", f"{self.pgvector}.vector_send(vector)"
        if not exists:
            create_tables(self)

    def _rewrite_tables(self, change: int) -> None:
        """A row's old version stays in its file until VACUUM FULL. The change stands even where that fails."""
        assert self._connection
        tables, obstacles = ", ".join(sorted(self._to_purge)), []

        def note(notice: psycopg.errors.Diagnostic) -> None:  # a table of another owner is skipped with a warning
            obstacles.append(str(notice.message_primary))

        self._connection.add_notice_handler(note)
        try:
            if self._outwait_snapshots(change):
                self.run(f"VACUUM (FULL, ANALYZE) {tables}")
            else:
                obstacles.append("an older transaction is still open")
        except psycopg.Error as error:
            obstacles.append(self._url.redact(str(error)))
        finally:
            self._connection.remove_notice_handler(note)
        if obstacles:
            log.warning(
                "No query can reach what was erased, but the server's files still hold it (%s). "
                "As the tables' owner, run: VACUUM (FULL, ANALYZE) %s",
                obstacles[0],
                tables,
            )

    def _outwait_snapshots(self, change: int) -> bool:
        """VACUUM keeps what a transaction that began before the change could read."""
        deadline = time.monotonic() + SNAPSHOT_WAIT_SECONDS
        while self.value(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND age(backend_xmin) >= age(?::text::xid)",
            str(change % 2**32),
        ):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
        return True

    def _explain(self, error: Exception) -> GaitError:
        kind = (
            ReadOnlyGallery if isinstance(error, InsufficientPrivilege | ReadOnlySqlTransaction) else StoreUnavailable
        )
        return kind(f"cannot use the gallery at {self.label}: {self._url.redact(' '.join(str(error).split()))}")


class ServerIndex:
    """No vector index on purpose: an approximate one can miss the true match, and the thresholds assume it is there."""

    def __init__(self, db: Postgres, table: str) -> None:
        self._db, self._rows = db, f"FROM {table} WHERE vector IS NOT NULL"

    def update(self) -> int:
        return self._db.value(f"SELECT count(*) {self._rows}")

    def nearest(self, query: np.ndarray, walks: int, people: int) -> list[int]:
        # The subquery makes the server read the query's text once, not once a row.
        distance = f"vector OPERATOR({self._db.pgvector}.<#>) (SELECT {self._db.vector_in})"
        scored, text = f"walk, person, {distance} AS distance {self._rows}", self._db.pack(query)
        rows = self._db.run(f"SELECT {scored} ORDER BY distance LIMIT ?", text, walks)
        if len(rows) == walks and len({row[1] for row in rows}) < people:
            leaders = f"SELECT DISTINCT ON (person) {scored} ORDER BY person, distance"
            rows += self._db.run(f"SELECT * FROM ({leaders}) AS leaders ORDER BY distance LIMIT ?", text, people)
        return list({row[0] for row in rows})
