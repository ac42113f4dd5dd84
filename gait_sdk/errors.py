"""The one exception that callers need to catch."""

from collections.abc import Iterator
from contextlib import contextmanager


class GaitError(Exception):
    """Bad input, or a machine that cannot do what was asked. The message names the cause."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Start the message of any failure with `name`."""
    try:
        yield
    except (GaitError, OSError) as error:
        raise GaitError(f"{name}: {getattr(error, 'strerror', None) or error}") from error
    except MemoryError as error:
        raise GaitError(f"{name}: not enough memory to read it. Split the recording") from error
