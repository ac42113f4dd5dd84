"""`gait identify`: name every track in pose files."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from gait_sdk.cli import galleries
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.progress import with_progress
from gait_sdk.errors import GaitError, naming
from gait_sdk.read_options import ReadOptions


@click.command("identify")
@galleries.gallery_argument
@click.argument("files", nargs=-1, required=True, type=galleries.POSE_FILE)
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="How many close people to list.")
@galleries.camera_option
@galleries.rate_option
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    files: tuple[Path, ...],
    k: int,
    camera: str | None,
    rate: float | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Say who walks in pose files, or folders of them, track by track.

    GALLERY is a file or a postgresql:// URL. Exits with 0 if someone is named, 1 if no one is, and 2 on an error.
    """
    from gait_sdk.readers.people import find_recordings
    from gait_sdk.readers.read import read_tracks

    answers = []
    recordings, errors = find_recordings(files)
    with galleries.open_gallery(location, model, device, search=True) as gallery:
        for file in with_progress(recordings, "Identifying"):
            try:
                tracks = read_tracks(file, reading)
                with naming(file):
                    for track in tracks:
                        result = gallery.identify(track, k, camera=camera, rate=rate)
                        source = {"file": track.source, "track": track.track_id, "other_tracks": len(tracks) - 1}
                        answers.append(source | asdict(result))
            except GaitError as error:
                errors.append(str(error))
    lines = [line for answer in answers for line in _lines(answer)]
    galleries.report(as_json, {"tracks": answers, "errors": errors}, lines)
    galleries.finish(any(answer["name"] for answer in answers), errors)


def _lines(answer: dict[str, Any]) -> Iterator[str]:
    source = galleries.describe_track(answer["file"], answer["track"], answer["other_tracks"])
    yield f"{source}: {answer['name']}" if answer["name"] else f"{source}: unknown ({answer['reason']})"
    for candidate in answer["candidates"]:
        yield f"  {candidate['score']:7.2f}  {candidate['name']}"
    if answer["threshold"] is not None:
        yield f"  A name needs {answer['threshold']:.2f}."
