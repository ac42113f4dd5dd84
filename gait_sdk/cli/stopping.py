"""Ending a live feed on Ctrl-C or SIGTERM, between two frames and never inside one."""

import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def until_stopped(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """`items`, which run out when a signal comes. A second signal interrupts whatever runs."""
    stopped = waiting = False

    def stop(number: int, frame: object) -> None:
        nonlocal stopped
        interrupt, stopped = waiting or stopped, True
        if interrupt:
            raise KeyboardInterrupt

    def feed() -> Iterator[Item]:
        nonlocal waiting
        source = iter(items)
        try:
            while True:
                waiting = True
                if stopped:
                    return
                item = next(source)
                waiting = False
                yield item
        except (StopIteration, KeyboardInterrupt):
            return
        finally:
            waiting = False

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield feed()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
