"""What a store needs from a database."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from gait_sdk.errors import GaitError

Mode = Literal["read", "write", "create"]  # "create" writes, and first makes the gallery where there is none

WAIT_SECONDS = 60  # for another process to finish its change


class MissingGallery(GaitError):
    """Nothing has been enrolled at this location yet."""


class Index(Protocol):
    """Exact search in one model's vectors. It answers with walk numbers, inside a transaction."""

    def update(self) -> int:
        """Take in the changes since the last call, and return how many vectors there are."""

    def at(self, positions: np.ndarray) -> list[int]:
        """The walks at these rising positions, in order of enrolment."""

    def nearest(self, query: np.ndarray, walks: int, people: int) -> list[int]:
        """This many walks with the largest inner products, and the best walk of each of this many closest people."""


class Database(ABC):
    """One connection, which one thread uses at a time. SQL is written with `?` for its values."""

    label: str  # how messages name the gallery; never holds a password

    column_types: ClassVar[dict[str, str]]  # for the schema's {key}, {bytes} and {vector}
    vector_in: ClassVar[str]  # SQL that takes the value of `pack`
    vector_out: ClassVar[str]  # SQL that gives a value for `unpack`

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
