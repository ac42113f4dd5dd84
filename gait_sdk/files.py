"""Writing files so that a reader never sees half of one, and a stopped writer leaves none behind."""

import errno
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gait_sdk.errors import GaitError

_PREFIX = ".partial-gait-"
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_open_folders: dict[str, int] = {}  # each with its process, since a forked child inherits them


@contextmanager
def atomic_path(target: str | os.PathLike[str], replace: bool = True) -> Iterator[Path]:
    """Yield a path to write to. It becomes `target` if the block ends well, and vanishes if not.

    The path has the target's own file name, and lies in a private folder beside it.
    """
    target = Path(target)
    try:
        with _partial_folder(target.parent) as folder:
            partial = Path(folder, target.name)
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            if not replace:
                _claim(partial, target)
            partial.replace(target)
    except OSError as error:
        raise GaitError(f"cannot write {target}: {error.strerror or error}") from error


@contextmanager
def private_path(target: str | os.PathLike[str], replace: bool = True) -> Iterator[Path]:
    """`atomic_path` for biometric data, in mode 600. On Windows the mode does not decide who can read it."""
    with atomic_path(target, replace) as partial:
        yield partial
        partial.chmod(0o600)


def remove_partials(parent: Path) -> None:
    """Delete what killed writers left in this folder. A living writer locks its own before it writes anything."""
    with suppress(OSError):
        for folder in parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if any(folder.iterdir()):
                    with _locked(folder):
                        shutil.rmtree(folder)


def _claim(partial: Path, target: Path) -> None:
    """Fail if the target has appeared meanwhile. A hard link does so in one step, where the file system has them."""
    with suppress(OSError):
        return os.link(partial, target)
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))


@contextmanager
def _partial_folder(parent: Path) -> Iterator[str]:
    with ExitStack() as stack:
        # By default these signals end the process at once, with no `finally`. Only the main thread may handle them.
        for number in _STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, _clean_up_and_stop))
        temporary = tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent)
        _open_folders[temporary.name] = os.getpid()
        stack.callback(_open_folders.pop, temporary.name)
        folder = stack.enter_context(temporary)
        with suppress(OSError):
            stack.enter_context(_locked(Path(folder)))
        yield folder


def _clean_up_and_stop(number: int, frame: object) -> None:
    for folder, process in list(_open_folders.items()):
        if process == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Raises `OSError` where another holds the lock, or the system has none for folders."""
    if sys.platform == "win32":
        raise OSError(errno.ENOTSUP, "folders cannot be locked")
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
