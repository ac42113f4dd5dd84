"""Checking the name of a file to write before the slow work, and not after it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from gait_sdk.cli.shell import printable


def check_output(path: Path, option: str, suffixes: Sequence[str], inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in suffixes:
        problem = f"the name must end in {' or '.join(suffixes)}"
    elif not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        problem = f"{path.parent} is not a folder that can be written to"
    elif path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
        problem = f"{path} is an input, and would be lost"
    else:
        return
    raise click.BadParameter(printable(problem), param_hint=option)
