"""`GaitError` is the one exception that callers need to catch. A service can tell its kinds apart."""

from collections.abc import Iterator
from contextlib import contextmanager


class GaitError(Exception):
    """Bad input, or a machine that cannot do what was asked. The message names the cause."""


class InputError(GaitError):
    """The poses, the file or an argument cannot be used. Asking again with the same input fails again."""


class UnknownName(GaitError):
    """No one of this name, or no walk of this id, is in the gallery."""


class StoreUnavailable(GaitError):
    """The gallery's file or server cannot be reached now. The same call may succeed later."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Start the message of any failure with `name`."""
    try:
        yield
    except (GaitError, OSError) as error:
        raise GaitError(f"{name}: {getattr(error, 'strerror', None) or error}") from error
    except MemoryError as error:
        raise GaitError(f"{name}: not enough memory to read it. Split the recording") from error
