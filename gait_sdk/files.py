"""Writing files so that a reader never sees half of one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gait_sdk.errors import GaitError


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to. It replaces `target` if the block ends well, and vanishes if not.

    The path has the target's own file name, and lies in a private folder beside it.
    """
    target = Path(target)
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
            partial = Path(folder, target.name)
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(target)
    except OSError as error:
        raise GaitError(f"cannot write {target}: {error.strerror or error}") from error


@contextmanager
def private_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """`atomic_path` for biometric data: only the owner can read the result."""
    with atomic_path(target) as partial:
        yield partial
        partial.chmod(0o600)
