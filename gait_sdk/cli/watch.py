"""`gait watch`: name people in a live feed of poses or pictures."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO, cast

import click

from gait_sdk.cli.galleries import camera_option, open_gallery
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.shell import Failure, real_url
from gait_sdk.cli.stopping import until_stopped
from gait_sdk.errors import naming
from gait_sdk.read_options import ReadOptions
from gait_sdk.video import is_live, is_video

if TYPE_CHECKING:
    from gait_sdk.stream.lines import BadLine, Line


@click.command("watch")
@click.argument("location", metavar="[GALLERY]", required=False, callback=real_url)
@click.option(
    "--input",
    "source",
    default="-",
    metavar="SOURCE",
    help="A webcam's number, an rtsp:// URL, a video, or a file of JSON lines.  [default: lines on stdin]",
)
@camera_option
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="Candidates in each answer.")
@click.option("--embeddings", is_flag=True, help="Put the embedding in each answer.  [default without a gallery]")
@click.option("--frames", is_flag=True, help="Also write an event for every frame, with each person's track and name.")
@reading_options
@model_options
def command(
    location: str | None,
    source: str,
    camera: str | None,
    k: int,
    embeddings: bool,
    frames: bool,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
) -> None:
    """Name people in a live feed: a camera or JSON lines of poses in, events out as JSON lines.

    \b
    A line: {"timestamp": 12.5, "keypoints": [[[x, y, confidence], ...], ...]}
    Events: ready, start, answer, end, and error for a line that was skipped.

    The exit code is 2 if any line was skipped.
    """
    from gait_sdk import GaitSDK, GaitStream
    from gait_sdk.stream.events import EventOptions, watch

    if is_live(source) or is_video(source):
        reading = replace(reading, image_size=None, skeleton=None)
    options = EventOptions(embeddings or location is None, frames)
    skipped, first = 0, ""
    with ExitStack() as stack:
        gallery = None if location is None else stack.enter_context(open_gallery(location, model, device, search=True))
        sdk = stack.enter_context(GaitSDK(model, device)) if gallery is None else gallery.sdk
        lines, estimator = stack.enter_context(_open_lines(source, reading))
        stream = GaitStream(sdk, gallery, camera, reading.image_size, k, reading.skeleton, estimator=estimator)
        for event in watch(stream, stack.enter_context(until_stopped(lines)), options):
            click.echo(json.dumps(event))
            if event["event"] == "error":
                skipped, first = skipped + 1, first or f"line {event['line']}: {event['message']}"
    if skipped:
        raise Failure(f"skipped {skipped:,} bad line{'s' * (skipped > 1)}, starting with {first}")


@contextmanager
def _open_lines(source: str, reading: ReadOptions) -> Iterator[tuple[Iterator["Line | BadLine"], str | None]]:
    """The frames, and the name of the estimator behind them."""
    from gait_sdk.poses.units import check_fps
    from gait_sdk.stream.lines import Line, read_lines

    if is_live(source) or is_video(source):
        from gait_sdk.video.feed import open_feed

        with open_feed(source, reading.estimator) as feed:
            yield (Line(number, people, time) for number, (time, people) in enumerate(feed.frames, 1)), feed.estimator
    else:
        with naming(source):
            file = cast("BinaryIO", click.open_file(source, "rb"))
        with file:
            yield read_lines(file, reading.fps and check_fps(reading.fps)), None
