"""`gait-train finetune`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gait_sdk.cli.shell import printable
from training.cli.dataset_options import dataset_options, open_with_progress
from training.cli.run_options import run_options

PRIVACY = "It holds these people's gaits. To erase someone, delete it and its exports too, and fine-tune again."


@click.command("finetune", short_help="Teach a model the people of a gallery, with a before-and-after report.")
@click.argument("data", metavar="GALLERY")
@click.option("--from", "source", default="default", show_default=True, help="A checkpoint or a run folder.")
@run_options
@dataset_options
def command(
    data: str,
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
    """Fine-tune the bundled model on the people of GALLERY: a file, a postgresql:// URL, or any data set.

    It helps to name those people, and no others. Trial runs first show by how much.
    """
    from training.checkpoint import checkpoint_path
    from training.datasets.gallery import is_gallery, open_gallery
    from training.fit.distributed import distributed_context
    from training.fit.finetune import plan, private_files
    from training.fit.finetune_trials import run_trials
    from training.fit.folder import RunFolder
    from training.fit.run import train
    from training.fit.settings import Choices

    folder, start = RunFolder(out), checkpoint_path(source)
    folder.refuse_finished()
    with private_files(), distributed_context(device, mixed_precision) as context:
        if is_gallery(data):
            dataset = open_gallery(data)
        else:
            dataset = open_with_progress(Path(data), layout, fps, image_size, trust_cache, not context.is_main)
        job = replace(plan(dataset, start, Choices(**fields), out, calibration), save_every=save_every)
        report = run_trials(job, context) if context.is_main else None
        train(job, context)
    if report:
        report.write(out)
        for line in [*report.lines(), f"Wrote {folder.model}", PRIVACY]:
            click.echo(printable(line))
