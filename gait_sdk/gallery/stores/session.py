"""A process's transactions on a gallery, which may be of the older format, read-only, or replaced while it is open."""

import itertools
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from gait_sdk.errors import GaitError
from gait_sdk.gallery.stores.database import Database, MissingGallery, Mode, ReadOnlyGallery
from gait_sdk.gallery.stores.migration import migrate
from gait_sdk.gallery.stores.overlay import Overlay
from gait_sdk.gallery.stores.schema import FORMAT

_MARKS = itertools.count(1)  # shared, so that no two sessions give the same one


class State(NamedTuple):
    connection: int
    format: int
    revision: int
    token: int | None


class Session:
    """Safe from several threads."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.format = FORMAT
        self.history = 0  # rises when what was read before may no longer hold: drop every cache and walk number then
        self.closed = False
        self._lock = threading.Lock()
        self._process = os.getpid()
        self._seen: State | None = None
        self._mark = 0
        self._overlay: Overlay | None = None

    @contextmanager
    def transaction(self, mode: Mode = "read", fingerprint: str | None = None) -> Iterator[int]:
        """Yield a number that rises whenever the gallery changes. A private one adds to this model's vectors."""
        if os.getpid() != self._process:
            raise GaitError("a gallery cannot be carried across a fork: open it in the process that uses it")
        with self._lock:
            if self.closed:
                raise GaitError(f"the gallery at {self.db.label} is closed")
            while True:
                with self.db.transaction(mode):
                    current = self._take_in_changes()
                    if current and self._suits(mode, fingerprint):
                        self._start(mode)
                        yield self._mark
                        return
                if current and self._overlay is None:
                    with self.db.transaction("private"):
                        overlay = Overlay(self.db, self.format, fingerprint)
                    self._overlay = overlay
                else:
                    self._start_afresh()

    @contextmanager
    def keeping_vectors(self, fingerprint: str) -> Iterator[None]:
        """A transaction that adds this model's vectors: to the gallery, or for this session where it is read-only."""
        with ExitStack() as stack:
            overlay = self._overlay
            writable = False
            if overlay is None or overlay.fingerprint != fingerprint:
                with suppress(ReadOnlyGallery):
                    stack.enter_context(self.transaction("write"))
                    writable = True
            if not writable:
                stack.enter_context(self.transaction("private", fingerprint))
            yield

    def open(self, create: bool) -> None:
        """Fail early on a foreign file or a server that is down. A gallery that is yet to be made is no failure."""
        try:
            with self.transaction():
                return
        except MissingGallery:
            if create:
                with self.transaction("create"):
                    return

    def close(self) -> None:
        if os.getpid() == self._process:  # a forked child must not hang up its parent's connection
            with self._lock:
                self.closed = True
                self.db.close()

    def _take_in_changes(self) -> bool:
        """False where the gallery is not a later state of the one last seen, or the overlay no longer fits it."""
        before, now = self._seen, self._state()
        if now == before:
            return True
        if before is not None:
            overlay_lost = self._overlay is not None and now.connection != before.connection
            # Format 1 has no tokens, so there any change may be a replacement.
            if overlay_lost or 1 in (before.format, now.format) or now.revision < before.revision:
                return False
            if self._token(before.revision) != before.token:
                return False
        if self._overlay is not None:
            self._overlay.drop_erased()
        self._seen, self._mark = now, next(_MARKS)
        return True

    def _suits(self, mode: Mode, fingerprint: str | None) -> bool:
        """Whether the overlay, or its absence, is what this kind of transaction needs."""
        if mode == "read":
            return self._overlay is not None or self.format == FORMAT
        if mode == "private":
            return self._overlay is not None and self._overlay.fingerprint == fingerprint
        if self._overlay is not None:
            self.db.run("UPDATE gait_state SET revision = revision + 0")  # fail now, before the overlay is given up
        return self._overlay is None

    def _start(self, mode: Mode) -> None:
        if mode == "private":
            self._mark = next(_MARKS)
        elif mode != "read":
            self.db.run("UPDATE gait_state SET revision = revision + 1")
            if self.format < FORMAT:
                migrate(self.db)
                self.format = FORMAT
            self.db.run("INSERT INTO gait_revisions SELECT revision, ? FROM gait_state", secrets.randbits(63))

    def _start_afresh(self) -> None:
        self.db.close()
        self._seen = self._overlay = None
        self.history += 1

    def _state(self) -> State:
        rows = self.db.run("SELECT format, revision FROM gait_state")
        found, revision = rows[0] if rows else (None, None)
        if not isinstance(found, int) or found < 1 or not isinstance(revision, int):
            raise self.db.damaged("it has no format version")
        if found > FORMAT:
            raise GaitError(
                f"the gallery at {self.db.label} has format {found}, and this release reads up to {FORMAT}:"
                " upgrade lugan-gait"
            )
        self.format = found
        return State(self.db.connections, found, revision, self._token(revision))

    def _token(self, revision: int) -> int | None:
        if self.format == 1:
            return self.db.stamp()
        return self.db.value("SELECT token FROM gait_revisions WHERE id = ?", revision)
