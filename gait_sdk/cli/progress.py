"""A progress bar on standard error, for commands whose results go to standard output."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total). The bar appears on its first call, and only on a terminal."""
    with ExitStack() as stack:
        bar = None

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and sys.stderr.isatty() and total > 1:
                from rich.console import Console
                from rich.progress import MofNCompleteColumn, Progress

                columns = (*Progress.get_default_columns(), MofNCompleteColumn())
                bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), redirect_stdout=False))
                bar.add_task(description)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance


def with_progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    with progress_bar(description) as advance:
        for done, item in enumerate(items):
            advance(done, len(items))
            yield item
        advance(len(items), len(items))
