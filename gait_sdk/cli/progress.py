"""Progress bars on standard error, for commands whose results go to standard output."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")


@cache
def _display() -> "Progress":
    """One for all bars, since a bar for the files may hold another for the video in hand."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False, transient=True)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total). The bar shows while done is below total, and only on a terminal."""
    task = None

    def advance(done: int, total: int) -> None:
        nonlocal task
        if task is None and done < total > 1 and sys.stderr.isatty():
            task = _display().add_task(description)
            _display().start()
        if task is not None and done < total:
            _display().update(task, completed=done, total=total)
        elif task is not None:
            _display().remove_task(task)
            task = None
            if not _display().tasks:
                _display().stop()

    try:
        yield advance
    finally:
        advance(0, 0)


def with_progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    with progress_bar(description) as advance:
        for done, item in enumerate(items):
            advance(done, len(items))
            yield item
