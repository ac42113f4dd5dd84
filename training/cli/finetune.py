"""`gait-train finetune`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gait_sdk.cli.shell import printable
from training.cli.dataset_options import dataset_options, open_with_progress
from training.cli.run_options import run_options


@click.command("finetune", short_help="Train a model further on your own named walks, with a before-and-after report.")
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--from", "source", default="default", show_default=True, help="A checkpoint or a run folder.")
@run_options
@dataset_options
def command(
    data: Path,
    source: str,
    out: Path,
    device: str | None,
    mixed_precision: bool,
    calibration: bool,
    save_every: float,
    layout: str | None,
    fps: float | None,
    image_size: tuple[int, int] | None,
    trust_cache: bool,
    **fields: Any,
) -> None:
    """Fine-tune the bundled model on DATA, a folder of <person>/[<view>/]<walk> or any other data set.

    The people under test/, or else 30% of all, are kept out of training and scored before and after.
    """
    from training.checkpoint import checkpoint_path, load_model
    from training.fit import finetune
    from training.fit.distributed import distributed_context
    from training.fit.folder import RunFolder
    from training.fit.run import train
    from training.fit.settings import Choices

    folder, start = RunFolder(out), checkpoint_path(source)
    folder.refuse_finished()
    with distributed_context(device, mixed_precision) as context:
        dataset = open_with_progress(data, layout, fps, image_size, trust_cache, not context.is_main)
        job = finetune.plan(dataset, start, Choices(**fields), out)
        before = finetune.scores(load_model(start).to(context.device), job.parts[0]) if context.is_main else {}
        model = train(replace(job, calibrate=calibration, save_every=save_every), context)
    if context.is_main:
        for line in [*finetune.report(before, finetune.scores(model, job.parts[0]), out), f"Wrote {folder.model}"]:
            click.echo(printable(line))
