"""`gait verify`: is the walker who they claim to be."""

from pathlib import Path

import click

from gait_sdk.cli import galleries, walkers
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.read_options import ReadOptions


@click.command("verify")
@galleries.gallery_argument
@click.argument("name")
@click.argument("files", nargs=-1, required=True, type=galleries.POSE_FILE)
@walkers.same_person_option
@walkers.cameras_option
@walkers.tracks_option
@galleries.rate_option
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    name: str,
    files: tuple[Path, ...],
    same_person: bool,
    cameras: tuple[str, ...],
    track_ids: tuple[str, ...],
    rate: float | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Say whether the walker in a video or pose file is NAME.

    GALLERY is a file or a postgresql:// URL. Exits with 0 if accepted, 1 if not, and 2 on an error.
    """
    if len(files) > 1 and not same_person:
        raise click.UsageError("several files get one verdict together: add --same-person if that is meant")
    recordings = list(dict.fromkeys(walkers.with_cameras(files, cameras, track_ids)))
    with galleries.open_gallery(location, model, device, search=True) as gallery:
        gallery.walks(name)  # a mistyped name shows before a video is read
        passes = walkers.read_passes(recordings, reading, track_ids, None if same_person else gallery.sdk)
        result = gallery.verify(name, [p.track for p in passes], camera=[p.camera for p in passes], rate=rate)
    source = walkers.describe(passes)
    verdict = f"accepted as {name}" if result.accepted else f"not accepted as {name} ({result.reason})"
    lines = [f"{walkers.label(source)}: {verdict}"]
    if result.score is not None:
        lines.append(
            f"  Score {result.score:.2f}; a false-accept rate of {result.rate:g} needs {result.threshold:.2f}."
        )
    galleries.report(as_json, {"name": name} | source | result.to_dict(), lines)
    galleries.finish(result.accepted)
