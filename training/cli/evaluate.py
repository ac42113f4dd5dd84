"""`gait-train evaluate`."""

import shutil
from pathlib import Path

import click

from gait_sdk.cli.shell import printable
from training.cli.dataset_options import dataset_options, open_with_progress, status_line


@click.command("evaluate", short_help="Score a model on a data set: names given, rank-1 per view, mAP, EER and plots.")
@click.argument("model")
@click.argument("data", type=click.Path(path_type=Path))
@dataset_options
@click.option("--device", help="cpu, cuda or cuda:N.  [default: cpu for ONNX; a GPU for a checkpoint, if there is one]")
@click.option("--adapt", is_flag=True, help="Also score after fitting a SiteAdapter on the gallery walks.")
@click.option("--known-view", is_flag=True, help="Also score with each clip in place of its own generated view.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for report.json and the plots.  [default: evaluation/MODEL-DATA]",
)
@click.option("--naming/--no-naming", default=True, help="Whether to try galleries: named, misnamed, strangers named.")
@click.option("--plots/--no-plots", default=True, help="Whether to draw the plots.")
@click.option("--json", "as_json", is_flag=True, help="Print the JSON report instead of tables.")
def command(
    model: str,
    data: Path,
    layout: str | None,
    fps: float | None,
    image_size: tuple[int, int] | None,
    trust_cache: bool,
    device: str | None,
    adapt: bool,
    known_view: bool,
    out: Path | None,
    naming: bool,
    plots: bool,
    as_json: bool,
) -> None:
    """Score MODEL on the test people of DATA.

    MODEL is a run folder, a checkpoint, an ONNX file, a TensorRT plan, or "default". A plan is native code: use
    only your own. DATA is a benchmark's folder, a folder of people, or a packed .npz file.
    """
    from gait_sdk.errors import GaitError
    from gait_sdk.files import atomic_path
    from training.evaluation.evaluate import evaluate
    from training.evaluation.tables import report_lines

    if model != "default" and not Path(model).exists():  # before a first parse that may take long
        raise GaitError(f"the model {model} does not exist")
    dataset = open_with_progress(data, layout, fps, image_size, trust_cache)
    with status_line() as status:
        report = evaluate(
            model, dataset, device=device, adapt=adapt, known_view=known_view, naming=naming, status=status
        )
    for line in [report.to_json()] if as_json else report_lines(report, shutil.get_terminal_size((120, 0)).columns):
        click.echo(printable(line))

    out = out or Path("evaluation", f"{_short_name(model)}-{data.resolve().stem}")
    out.mkdir(parents=True, exist_ok=True)
    with atomic_path(out / "report.json") as partial:
        partial.write_text(report.to_json() + "\n", encoding="utf-8")
    written = ["report.json"]
    if plots:
        from training.evaluation.plots import write_plots

        written += write_plots(report, out)
    click.echo(printable(f"Wrote {', '.join(written)} to {out}"), err=True)


def _short_name(model: str) -> str:
    """Model files have the same names in every run, so the folder's name tells them apart."""
    path = Path(model).resolve()
    return model if model == "default" else path.name if path.is_dir() else f"{path.parent.name}-{path.name}"
