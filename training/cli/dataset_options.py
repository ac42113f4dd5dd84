"""What the commands that read a data set share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gait_sdk.cli.options import Command, pose_options
from gait_sdk.cli.shell import printable

if TYPE_CHECKING:
    from training.datasets import Dataset


def dataset_options(command: Command) -> Command:
    """Adds `layout`, `fps`, `image_size` and `trust_cache`, to pass to `open_with_progress`."""
    layout = click.option(
        "--layout",
        metavar="NAME",
        help="casia-b, oumvlp, gait3d, grew, folders or packed.  [default: recognised from the files]",
    )
    trust_cache = click.option(
        "--trust-cache", is_flag=True, help="Use the parsed copy without checking the source's files for changes."
    )
    return layout(pose_options(trust_cache(command)))


def open_with_progress(
    path: Path,
    layout: str | None = None,
    fps: float | None = None,
    image_size: tuple[int, int] | None = None,
    trust_cache: bool = False,
    quiet: bool = False,
) -> "Dataset":
    """Open a data set, and say on standard error what it holds and what was skipped."""
    from training.datasets import open_dataset

    with status_line(quiet) as show:
        show("Checking the data set")
        dataset = open_dataset(
            path, layout, fps, image_size, trust_cache=trust_cache, progress=lambda n: show(f"Parsing walk {n:,}")
        )
    for line in () if quiet else dataset.describe():
        click.echo(printable(line), err=True)
    return dataset


@contextmanager
def status_line(quiet: bool = False) -> Iterator[Callable[[str], None]]:
    """Yields a function that shows what is going on, on a terminal only."""
    from rich.console import Console

    console = Console(stderr=True)
    if quiet or not console.is_terminal:
        yield lambda text: None
        return
    with console.status("") as status:
        yield status.update
