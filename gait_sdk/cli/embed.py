"""`gait embed`: an embedding for every track in many pose files."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.progress import with_progress
from gait_sdk.cli.shell import Failure, printable
from gait_sdk.errors import GaitError
from gait_sdk.read_options import ReadOptions

if TYPE_CHECKING:
    from gait_sdk.sdk import GaitSDK


@click.command("embed")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "-o",
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="A .npz or .jsonl file to write.  [default: JSON lines on standard output]",
)
@reading_options
@model_options
def command(
    paths: tuple[Path, ...],
    out: Path | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
) -> None:
    """Embed every track in pose files, or in folders of them.

    A file that fails does not stop the others: the failures are listed at the end, and the exit code is 2.
    """
    from gait_sdk.cli.embedding_file import check_target, json_line, write_embeddings
    from gait_sdk.readers.people import find_recordings
    from gait_sdk.sdk import GaitSDK

    files, failures = find_recordings(paths)
    if out:
        check_target(out)
        files = [file for file in files if file.resolve() != out.resolve()]  # an earlier run's output
    kept: list[dict[str, Any]] = []
    embedded = skipped = done = 0
    with GaitSDK(model, device=device) as sdk:
        # Where the embeddings themselves scroll past, a bar would only be torn by them.
        for file in files if out is None and sys.stdout.isatty() else with_progress(files, "Embedding"):
            try:
                records, left_out = _embed_file(sdk, file, reading)
            except GaitError as error:
                failures.append(str(error))
                continue
            embedded, skipped, done = embedded + len(records), skipped + left_out, done + 1
            if out:
                kept += records
            else:
                click.echo("\n".join(map(json_line, records)))
    if out and kept:
        write_embeddings(out, kept)
    summary = f"Embedded {embedded:,} tracks from {done:,} files" + (f" into {printable(out)}" if kept else "")
    click.echo(summary + (f"; {skipped:,} more tracks were too short or too incomplete" if skipped else ""), err=True)
    if failures:
        raise Failure(
            "\n  ".join([f"{len(failures):,} of {done + len(failures):,} failed:", *map(printable, failures)])
        )


def _embed_file(sdk: "GaitSDK", file: Path, reading: ReadOptions) -> tuple[list[dict[str, Any]], int]:
    """A record for each track that embeds, and the number that do not. Fails if none does."""
    from gait_sdk.cli.embedding_file import make_record
    from gait_sdk.readers.read import read_tracks

    records, errors = [], []
    for track in read_tracks(file, reading):
        try:
            records.append(make_record(track, sdk.embed(track), sdk.fingerprint))
        except GaitError as error:
            errors.append(str(error))
    if not records:
        raise GaitError(f"{file}: {errors[0] if errors else 'holds no tracks'}")
    return records, len(errors)
