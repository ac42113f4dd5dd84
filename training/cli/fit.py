"""`gait-train fit`."""

from pathlib import Path
from typing import Any

import click

from gait_sdk.cli.shell import printable
from training.cli.angles import Angles
from training.cli.dataset_options import dataset_options, open_with_progress
from training.cli.run_options import COUNT, run_options


@click.command("fit", short_help="Train a model: LUGAN, then the recognizer.")
@click.argument("data", nargs=-1, type=click.Path(path_type=Path))
@click.option("--preset", type=click.Choice(["default", "paper"]), default="default", show_default=True)
@run_options
@click.option("--lugan-steps", type=COUNT, help="The generator's steps.")
@click.option("--window", type=click.IntRange(12, 600), help="Frames in a clip.")
@click.option("--stage", type=click.Choice(["all", "lugan"]), default="all", help="lugan: train only the generator.")
@click.option("--generator", metavar="RUN", help="Reuse this run's or checkpoint's generator, frozen.")
@click.option("--no-views", is_flag=True, help="Ablation: no generator and no generative branch.")
@click.option("--views", type=Angles(), help="Ablation: generate only these views.")
@click.option(
    "--graph",
    type=click.Choice(["hyper", "plain", "none"]),
    default="hyper",
    help="Ablation: other blocks.",
)
@click.option("--levels", metavar="LEVEL,...", help="Ablation: only some of the hypergraphs joint, part and body.")
@click.option("--direct-q", is_flag=True, help="Ablation: predict Q directly, not as L·U.")
@click.option("--paper-losses", is_flag=True, help="Train LUGAN without depth or the reconstruction loss.")
@dataset_options
def command(
    data: tuple[Path, ...],
    out: Path,
    stage: str,
    generator: str | None,
    no_views: bool,
    views: tuple[float, ...] | None,
    graph: str,
    levels: str | None,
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
    """Train on the training people of DATA: any mix of benchmarks, folders of people, and .npz sets in 2D or 3D.

    The default preset adds simulated people, and with no DATA learns from them alone.
    """
    if no_views and (views or fields["direct_q"] or fields["paper_losses"]):
        raise click.UsageError("--no-views leaves nothing for --views, --direct-q or --paper-losses to change")
    if graph != "hyper" and levels:
        raise click.UsageError(f"--graph {graph} has no --levels")
    if graph == "none" and fields["preset"] == "paper":
        raise click.UsageError("the paper preset is made of graph blocks, so it has no --graph none")

    from training.fit.data import split
    from training.fit.distributed import distributed_context
    from training.fit.folder import RunFolder
    from training.fit.run import Job, train
    from training.fit.settings import Choices
    from training.fit.starting import generator_path

    hypergraphs = () if graph == "plain" else tuple(levels.split(",")) if levels else None
    choices = Choices(views=() if no_views else views, levels=hypergraphs, blocks=graph != "none", **fields)
    folder, lugan_only, schedule = RunFolder(out), stage == "lugan", choices.schedule()
    folder.refuse_finished(lugan_only)  # these two before a first parse, which may take long
    lender = generator_path(generator) if generator else None
    with distributed_context(device, mixed_precision) as context:
        datasets = [
            open_with_progress(path, layout, fps, image_size, trust_cache, not context.is_main) for path in data
        ]
        parts = split(datasets, schedule.held_out, film=not schedule.plain)
        train(Job(choices.settings(parts), parts, out, lender, None, lugan_only, calibration, save_every), context)
    if context.is_main:
        click.echo(printable(f"Wrote {folder.lugan if lugan_only else folder.model}"))
