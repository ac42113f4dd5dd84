"""A gallery in one SQLite file."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError, InputError, StoreUnavailable
from gait_sdk.gallery.stores.database import WAIT_SECONDS, Database, Index, Mode, ReadOnlyGallery
from gait_sdk.gallery.stores.memory_index import MemoryIndex
from gait_sdk.gallery.stores.schema import create_tables

APPLICATION_ID = int.from_bytes(b"GAIT", "big")

_SETTINGS = (
    "trusted_schema = OFF",
    "secure_delete = ON",
    "temp_store = MEMORY",  # nothing personal goes to the system's temporary folder
    "synchronous = EXTRA",  # a commit also survives a power cut
)

# Closing any descriptor of a file drops all of the process's locks on it, so no thread may connect in between.
_CREATING = threading.Lock()


class SQLite(Database):
    schema = "main"
    vector_in = "?"
    vector_out = "vector"

    def __init__(self, path: str, label: str | None = None) -> None:
        if not path or "\0" in path or path == ":memory:" or path.endswith(("/", os.sep)):
            raise InputError(f"a gallery needs a file's path, not {path!r}")
        self.label = label or path
        self.column_types = {"key": "INTEGER PRIMARY KEY", "bytes": "BLOB", "vector": "BLOB"}
        self.path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib's raises on an unknown user)
        self._connection: sqlite3.Connection | None = None
        self._status: os.stat_result | None = None
        self._made = False  # whether the file is known to hold the tables

    @contextmanager
    def transaction(self, mode: Mode) -> Iterator[None]:
        self.mode = mode
        try:
            if self._connection is not None:
                self._follow_file()
            if self._connection is None or not self._made:
                self.close()
                self._connect(create=mode == "create")
            with self._begun("BEGIN" if mode in ("read", "private") else "BEGIN IMMEDIATE"):
                # With the first change, so that a failure leaves no empty gallery. Another process may be quicker.
                if not self._made and not self._is_ours():
                    self.run(f"PRAGMA application_id = {APPLICATION_ID}")
                    create_tables(self)
                yield
            self._made = True
        except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's complaint can quote damaged bytes
            raise self._explain(error) from error

    def run(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        assert self._connection
        return self._connection.execute(sql, values).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        assert self._connection
        self._connection.executemany(sql, rows)

    def pack(self, vector: np.ndarray) -> bytes:
        return np.asarray(vector, "<f4").tobytes()

    def unpack(self, stored: Sequence[bytes]) -> np.ndarray:
        try:
            return np.frombuffer(b"".join(stored), "<f4").reshape(len(stored), len(stored[0]) // 4).astype(np.float32)
        except (TypeError, ValueError) as error:
            raise self.damaged("a vector has the wrong size") from error

    def open_index(self, table: str) -> Index:
        return MemoryIndex(self, table)

    def purge(self, table: str, moved: bool = False) -> None:
        """`secure_delete` zeroes what is blanked and pages that are freed, but not where a row lay before it moved."""
        if moved:
            self.run(f"CREATE TABLE gait_rewritten AS SELECT * FROM {table}")
            self.run(f"DELETE FROM {table}")
            self.run(f"INSERT INTO {table} SELECT * FROM gait_rewritten")
            self.run("DROP TABLE gait_rewritten")

    def stamp(self) -> int:
        return self._status.st_mtime_ns if self._status else 0

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _begun(self, begin: str) -> Iterator[None]:
        assert self._connection
        try:
            self.run(begin)
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()  # does nothing after a commit

    def _follow_file(self) -> None:
        """A connection stays with the file that it opened, even when a backup is moved or copied over its path."""
        try:
            before, self._status = self._status, self.path.stat()
        except OSError:
            self.close()
            return
        if before is None or not os.path.samestat(before, self._status):
            self.close()
        elif before.st_mtime_ns != self._status.st_mtime_ns:
            self.run("PRAGMA shrink_memory")  # SQLite trusts its cache by a counter, on which two files can agree

    def _connect(self, create: bool) -> None:
        try:
            with _CREATING:
                if create:
                    with suppress(FileExistsError):
                        Path(os.path.realpath(self.path)).touch(0o600, exist_ok=False)
                if not self.path.exists():
                    raise self.missing()
                if not self.path.is_file():
                    raise self._foreign()
                self._status = self.path.stat()
                self.connections += 1
                self._connection = sqlite3.connect(
                    f"{self.path.as_uri()}?mode=rw",
                    WAIT_SECONDS,
                    isolation_level=None,
                    check_same_thread=False,
                    uri=True,
                )
            self._prepare(create)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise StoreUnavailable(f"cannot open the gallery at {self.label}: {error.strerror}") from error
            raise

    def _prepare(self, create: bool) -> None:
        for setting in _SETTINGS:
            self.run(f"PRAGMA {setting}")
        with self._begun("BEGIN"):
            self._made = self._is_ours()
            if not self._made and self.path.stat().st_size and not self._was_abandoned():
                raise self._foreign()
        if not self._made:
            if not create:
                raise self.missing()
            self._write_header()
        # A write-ahead log would keep what `remove` erases for as long as any reader is open.
        self.run("PRAGMA journal_mode = DELETE")

    def _write_header(self) -> None:
        self.path.chmod(0o600)  # an empty file may be the caller's own
        self.run("PRAGMA page_size = 8192")  # seven vectors, with little left over
        # With no free pages, a change that is rolled back leaves nothing behind: SQLite does not journal free pages.
        self.run("PRAGMA auto_vacuum = FULL")

    def _is_ours(self) -> bool:
        return self.value("PRAGMA application_id") == APPLICATION_ID

    def _was_abandoned(self) -> bool:
        """Whether the file is just what `_write_header` wrote."""
        return [self.value(f"PRAGMA {name}") for name in ("page_count", "auto_vacuum", "application_id")] == [1, 1, 0]

    def _foreign(self) -> GaitError:
        return InputError(f"{self.label} is not a gallery, and was left as it is")

    def _explain(self, error: Exception) -> GaitError:
        cause = str(error)  # Python 3.10 has no error codes
        if "not a database" in cause:
            return self._foreign()
        if any(sign in cause for sign in ("malformed", "no such", "decode")):
            return self.damaged(cause)
        if "readonly" in cause or "unable to open" in cause:
            return ReadOnlyGallery(
                f"cannot use the gallery at {self.label}: {cause}; check its and its folder's rights"
            )
        if "locked" in cause:
            cause = f"another process kept it locked for {WAIT_SECONDS} s"
        elif "I/O" in cause:
            cause += ", perhaps a full disk"
        return StoreUnavailable(f"cannot use the gallery at {self.label}: {cause}")
