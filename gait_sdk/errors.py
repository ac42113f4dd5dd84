"""`GaitError` is the one exception that callers need to catch. A service can tell its kinds apart."""

from collections.abc import Iterator
from contextlib import contextmanager

from gait_sdk.urls import hide_passwords, passwords_in


class GaitError(Exception):
    """Bad input, or a machine that cannot do what was asked. The message names the cause, and never a password."""

    def __init__(self, *parts: object) -> None:
        super().__init__(*(hide_passwords(part) if isinstance(part, str) else part for part in parts))


class InputError(GaitError):
    """The poses, the file or an argument cannot be used. Asking again with the same input fails again."""


class UnknownName(GaitError):
    """No one of this name, or no walk of this id, is in the gallery."""


class StoreUnavailable(GaitError):
    """The gallery's file or server cannot be reached now. The same call may succeed later."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Start the message of any failure with `name`, and keep its kind. A file that cannot be read is bad input."""
    try:
        yield
    except GaitError as error:
        kind = next(each for each in (InputError, UnknownName, StoreUnavailable, GaitError) if isinstance(error, each))
        raise kind(f"{name}: {error}") from error
    except OSError as error:
        # A traceback would show the cause, which quotes the file's name.
        raise InputError(f"{name}: {error.strerror or error}") from (None if passwords_in(str(error)) else error)
    except MemoryError as error:
        raise GaitError(f"{name}: not enough memory to read it. Split the recording") from error
