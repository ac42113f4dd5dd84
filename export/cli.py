"""The `gait-export` command."""

from pathlib import Path

import click

from gait_sdk.cli.shell import Program, plain_errors, printable


@click.command(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("source")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["onnx", "tensorrt"], case_sensitive=False),
    default="onnx",
    show_default=True,
    help="tensorrt adds engine.plan and generator.plan.",
)
@click.option(
    "--precision",
    type=click.Choice(["fp32", "fp16"], case_sensitive=False),
    help="fp16 is for GPUs.  [default: the source's; fp32 for a checkpoint]",
)
@click.option("--max-batch", type=int, help="The most clips that a plan takes in one pass.  [default: up to 512]")
@click.version_option(package_name="lugan-gait")
def main(source: str, out: Path, kind: str, precision: str | None, max_batch: int | None) -> None:
    """Write a model as embedder.onnx and generator.onnx, and check them against their source.

    SOURCE is a checkpoint, a training run's folder, an embedder's ONNX file, or `default` for the bundled model.
    """
    with plain_errors():
        from rich.console import Console

        from export.pipeline import PLAN_NAMES, export_model

        with Console(stderr=True).status("Exporting and checking"):
            files = export_model(source, out, tensorrt=kind == "tensorrt", precision=precision, max_batch=max_batch)
        for file in files:
            parity = "unchecked:" if file.cosine is None else f"cosine {file.cosine:.6f}"
            size = file.path.stat().st_size / 1e6
            click.echo(printable(f"{file.path}  {file.info.precision}  {size:.1f} MB  {parity} {file.detail}"))
        info = files[0].info
        click.echo(printable(f"fingerprint {info.fingerprint}"))
        if info.views and all(file.info.role != "generator" for file in files):
            click.echo("No generator.onnx lies beside the source, so only the embedder was exported.", err=True)
        if kind == "onnx" and (plan := out / PLAN_NAMES["embedder"]).exists():
            click.echo(printable(f"{plan} is from an earlier export: add --format tensorrt to renew it."), err=True)
