"""What a store needs from a database."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Protocol

import numpy as np

from gait_sdk.errors import GaitError, StoreUnavailable

# "create" writes, and first makes the gallery where there is none.
# "private" reads the gallery, and writes only temporary tables, which no other connection sees.
Mode = Literal["read", "private", "write", "create"]

WAIT_SECONDS = 60  # for another process to finish its change


class MissingGallery(StoreUnavailable):
    """Nothing has been enrolled at this location yet."""


class ReadOnlyGallery(StoreUnavailable):
    """The file's or the role's permissions forbid a change."""


class Index(Protocol):
    """Exact search in one model's vectors. It answers with walk numbers, inside a transaction."""

    def update(self) -> int:
        """Take in the changes since the last call, and return how many vectors there are."""

    def nearest(self, query: np.ndarray, walks: int, people: int) -> list[int]:
        """This many walks with the largest inner products, and the best walk of each of this many closest people."""


class Database(ABC):
    """One connection, which one thread uses at a time. SQL is written with `?` for its values."""

    label: str  # how messages name the gallery; never holds a password

    schema: str  # SQL for where the gallery's tables are, to reach one that a temporary table hides
    column_types: dict[str, str]  # for {key}, {bytes} and {vector} in `create_table`
    vector_in: str  # SQL that takes the value of `pack`
    vector_out: str  # SQL that gives a value for `unpack`

    connections = 0  # made so far: temporary tables go with theirs
    mode: Mode = "read"  # of the transaction under way

    @abstractmethod
    def transaction(self, mode: Mode) -> AbstractContextManager[None]:
        """All or nothing, with failures as `GaitError`. Readers see one moment; writers take turns."""

    @abstractmethod
    def run(self, sql: str, *values: object) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def pack(self, vector: np.ndarray) -> object: ...

    @abstractmethod
    def unpack(self, stored: Sequence[bytes]) -> np.ndarray:
        """float32 [N, D] from N > 0 stored vectors."""

    @abstractmethod
    def open_index(self, table: str) -> Index: ...

    @abstractmethod
    def close(self) -> None:
        """Drop the connection. The next transaction makes another."""

    @abstractmethod
    def purge(self, table: str, moved: bool = False) -> None:
        """Leave no trace in the table's files of the values that this transaction overwrote.

        `moved` says that a row may have grown, where otherwise rows were only blanked.
        """

    @abstractmethod
    def stamp(self) -> int:
        """A number that changes when something else is put in the place of the gallery's file or tables."""

    def create_table(self, name: str, columns: str) -> None:
        kind = "TEMPORARY TABLE" if self.mode == "private" else "TABLE"
        self.run(f"CREATE {kind} {name} ({columns.format(**self.column_types)})")

    def value(self, sql: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        rows = self.run(sql, *values)
        return rows[0][0] if rows else None

    def last_id(self, table: str) -> int:
        return self.value(f"SELECT max(id) FROM {table}") or 0

    def missing(self) -> GaitError:
        return MissingGallery(f"there is no gallery at {self.label}: check the location, or enrol someone to start one")

    def damaged(self, detail: object) -> GaitError:
        return GaitError(f"the gallery at {self.label} is damaged ({detail}): restore it from an export")


def listed(numbers: Iterable[int]) -> str:
    """For `IN (...)`, which takes neither a list as one value nor an empty one."""
    return ",".join(f"{number:d}" for number in numbers) or "NULL"
