"""`gait watch`: name people in a live feed of poses."""

import json
from contextlib import ExitStack
from typing import BinaryIO

import click

from gait_sdk.cli.galleries import camera_option, open_gallery
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.shell import Failure, real_url
from gait_sdk.cli.stopping import until_stopped
from gait_sdk.read_options import ReadOptions


@click.command("watch")
@click.argument("location", metavar="[GALLERY]", required=False, callback=real_url)
@click.option("--input", "source", type=click.File("rb"), default="-", help="Frames as JSON lines.  [default: stdin]")
@camera_option
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="Candidates in each answer.")
@click.option("--embeddings", is_flag=True, help="Put the embedding in each answer.  [default without a gallery]")
@click.option("--frames", is_flag=True, help="Also write an event for every frame, with each person's track and name.")
@reading_options
@model_options
def command(
    location: str | None,
    source: BinaryIO,
    camera: str | None,
    k: int,
    embeddings: bool,
    frames: bool,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
) -> None:
    """Name people in a live feed: frames in as JSON lines, events out as JSON lines.

    \b
    A line: {"timestamp": 12.5, "keypoints": [[[x, y, confidence], ...], ...]}
    Events: ready, start, answer, end, and error for a line that was skipped.

    The exit code is 2 if any line was skipped.
    """
    from gait_sdk import GaitSDK, GaitStream
    from gait_sdk.poses.units import check_fps
    from gait_sdk.stream.events import EventOptions, watch
    from gait_sdk.stream.lines import read_lines

    lines = read_lines(source, reading.fps and check_fps(reading.fps))
    options = EventOptions(embeddings or location is None, frames)
    skipped, first = 0, ""
    with ExitStack() as stack:
        gallery = None if location is None else stack.enter_context(open_gallery(location, model, device, search=True))
        sdk = stack.enter_context(GaitSDK(model, device)) if gallery is None else gallery.sdk
        stream = GaitStream(sdk, gallery, camera, reading.image_size, k, reading.skeleton)
        for event in watch(stream, stack.enter_context(until_stopped(lines)), options):
            click.echo(json.dumps(event))
            if event["event"] == "error":
                skipped, first = skipped + 1, first or f"line {event['line']}: {event['message']}"
    if skipped:
        raise Failure(f"skipped {skipped:,} bad line{'s' * (skipped > 1)}, starting with {first}")
