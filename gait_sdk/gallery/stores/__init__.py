"""Where a gallery is kept. `store` and `vectors` hold the SQL that every database shares."""

import os
import re

from gait_sdk.errors import GaitError, InputError
from gait_sdk.gallery.stores.sqlite import SQLite
from gait_sdk.gallery.stores.store import Store
from gait_sdk.urls import URL_SCHEMES

Location = str | os.PathLike[str]

# Meant for a server, though not in a form that we take. It may hold a password, so it must not be quoted as a path.
_ADDRESS = re.compile(r"^\W*\w[\w+.-]+:/|://|:[^/\\]*@|\bpassword\s*=")


def open_store(location: Location) -> Store:
    """The store at a path or PostgreSQL URL. Nothing is opened until its first transaction."""
    if not isinstance(location, str | os.PathLike):
        raise InputError(f"a gallery's location is a path or a postgresql:// URL, not {type(location).__name__}")
    text = os.fsdecode(location)
    if text.startswith(URL_SCHEMES):
        try:
            from gait_sdk.gallery.stores.postgres import Postgres
        except ImportError as error:
            raise GaitError("a gallery on PostgreSQL needs psycopg: install the `postgres` extra") from error
        return Store(Postgres(text))
    if _ADDRESS.search(text):
        raise InputError("a gallery's location is a file's path, or a URL that starts with postgresql://")
    return Store(SQLite(text))
