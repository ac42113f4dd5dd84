"""What `fit` and `finetune` share."""

from pathlib import Path

import click

from gait_sdk.cli.options import Command

COUNT = click.IntRange(min=1)


def run_options(command: Command) -> Command:
    """Adds `out`, `device`, `mixed_precision`, `calibration` and `save_every`, and some fields of `Choices`."""
    options = [
        click.option(
            "--out",
            required=True,
            type=click.Path(file_okay=False, path_type=Path),
            help="The run's folder. Repeat the command to resume an interrupted run.",
        ),
        click.option("--steps", type=COUNT, help="The recognizer's steps."),
        click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True),
        click.option("--people", type=click.IntRange(2, 4096), help="People in a batch, over all processes."),
        click.option("--clips", type=click.IntRange(2, 64), help="Clips of each person in a batch."),
        click.option("--rate", type=click.FloatRange(0, min_open=True), help="The recognizer's learning rate."),
        click.option("--device", help="cpu, cuda or cuda:N.  [default: a GPU if there is one]"),
        click.option("--mixed-precision/--no-mixed-precision", default=True, help="On a GPU.  [default: on]"),
        click.option(
            "--calibration/--no-calibration",
            default=True,
            help="Fit the thresholds that a gallery needs to tell strangers.  [default: on]",
        ),
        click.option(
            "--save-every",
            type=click.FloatRange(min=0),
            default=60,
            show_default=True,
            metavar="SECONDS",
            help="Time between checkpoints.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
