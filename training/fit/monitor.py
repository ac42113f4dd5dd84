"""Showing how training goes: a progress bar on a terminal, lines elsewhere, and TensorBoard logs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from gait_sdk.cli.shell import printable
from training.fit.stage import Stage

LOG_EVERY = 10  # steps
LINES = 20  # for each stage, where there is no terminal

Log = Callable[[int, dict[str, float]], None]


def say(text: str) -> None:
    Console(stderr=True).print(printable(text), markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def monitor(stage: Stage, start: int, logs: Path) -> Iterator[tuple[Log, Log]]:
    """Yields a function for each step's losses and one for validation scores. Both take the steps done first."""
    from torch.utils.tensorboard import SummaryWriter

    console, began = Console(stderr=True), time.monotonic()
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, TextColumn("{task.fields[losses]}"), console=console, refresh_per_second=2)
    task = bar.add_task(stage.name, total=stage.steps, completed=start, losses="")
    recent: list[dict[str, float]] = []
    per_line = LOG_EVERY * max(1, stage.steps // (LINES * LOG_EVERY))

    def losses(done: int, values: dict[str, float]) -> None:
        recent.append(values)
        bar.update(task, completed=done)
        if done % LOG_EVERY and done < stage.steps:
            return
        means = {name: sum(step[name] for step in recent) / len(recent) for name in values}
        recent.clear()
        for name, value in means.items():
            writer.add_scalar(f"loss/{name}", value, done)
        writer.add_scalar("rate", stage.optimisers[0].adam.param_groups[0]["lr"], done)
        text = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
        bar.update(task, losses=text)
        if not console.is_terminal and (done % per_line == 0 or done == stage.steps):
            left = timedelta(seconds=round((time.monotonic() - began) / (done - start) * (stage.steps - done)))
            say(f"{stage.name} {done:,}/{stage.steps:,}: {text}; {left} left")

    def scores(done: int, values: dict[str, float]) -> None:
        for name, value in values.items():
            writer.add_scalar(f"held-out rank-1/{name}", value, done)
        say(f"Held-out rank-1 at step {done:,}: " + ", ".join(f"{name} {value:.1f}" for name, value in values.items()))

    # The purge drops what an interrupted run logged after its last checkpoint.
    with (
        SummaryWriter(str(logs / stage.name), purge_step=start + 1) as writer,
        bar if console.is_terminal else nullcontext(),
    ):
        yield losses, scores
