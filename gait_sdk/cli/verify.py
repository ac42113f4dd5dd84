"""`gait verify`: is the walker who they claim to be."""

from dataclasses import asdict
from pathlib import Path

import click

from gait_sdk.cli import galleries
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.read_options import ReadOptions


@click.command("verify")
@galleries.gallery_argument
@click.argument("name")
@click.argument("file", type=galleries.POSE_FILE)
@galleries.camera_option
@galleries.track_option
@galleries.rate_option
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    name: str,
    file: Path,
    camera: str | None,
    track: str | None,
    rate: float | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Say whether the walker in a pose file is NAME.

    GALLERY is a file or a postgresql:// URL. Exits with 0 if accepted, 1 if not, and 2 on an error.
    """
    with galleries.open_gallery(location, model, device, search=True) as gallery:
        walker, others = galleries.read_walker(file, reading, track)
        result = gallery.verify(name, walker, camera=camera, rate=rate)
    verdict = f"accepted as {name}" if result.accepted else f"not accepted as {name} ({result.reason})"
    lines = [f"{galleries.describe_track(file, walker.track_id, others)}: {verdict}"]
    if result.score is not None:
        lines.append(
            f"  Score {result.score:.2f}; a false-accept rate of {result.rate:g} needs {result.threshold:.2f}."
        )
    source = {"name": name, "file": str(file), "track": walker.track_id, "other_tracks": others}
    galleries.report(as_json, source | asdict(result), lines)
    galleries.finish(result.accepted)
