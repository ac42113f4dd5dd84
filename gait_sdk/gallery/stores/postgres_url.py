"""Reading a PostgreSQL URL so that its password reaches the server and nothing else."""

import re
from contextlib import suppress

import psycopg
from psycopg.conninfo import conninfo_to_dict

from gait_sdk.errors import InputError

# With a bare @, / or ? in a password, libpq takes part of it for a host or database, and quotes that in its errors.
_UNAMBIGUOUS = re.compile(r"\w+://([^@/?]*@)?[^@\0]*")


class PostgresURL:
    def __init__(self, url: str) -> None:
        parts = None
        if _UNAMBIGUOUS.fullmatch(url):
            with suppress(psycopg.Error, UnicodeError):  # libpq's complaint quotes the URL
                parts = {key: str(value) for key, value in conninfo_to_dict(url).items()}
        if parts is None or not re.fullmatch(r"[\d,]*", parts.get("port", "")):
            raise InputError(
                "cannot read the PostgreSQL URL: write postgresql://user:password@host:port/database,"
                " with %40 for @, %2F for /, %3F for ? and %25 for % inside its parts"
            )
        self.parts = parts

    def __repr__(self) -> str:
        user, host, port, database = (self.parts.get(key, "") for key in ("user", "host", "port", "dbname"))
        return self.redact(f"postgresql://{user}{'@' * bool(user)}{host}{':' * bool(port)}{port}/{database}")

    def redact(self, text: str) -> str:
        """For a password that is also the user's or the database's name, or that a server repeats."""
        for key, secret in self.parts.items():
            if "password" in key and secret:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        return text
