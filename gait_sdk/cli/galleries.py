"""What the commands that open a gallery share."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gait_sdk.cli.shell import EXIT_ERROR, EXIT_NO, printable, real_url

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery

POSE_FILE = click.Path(path_type=Path, readable=False)

gallery_argument = click.argument("location", metavar="GALLERY", callback=real_url)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
camera_option = click.option("--camera", metavar="NAME", help="The camera that filmed the walks.")
rate_option = click.option(
    "--rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="The share of strangers that may pass, such as 0.001.  [default: the gallery's, at first 0.01]",
)


@contextmanager
def open_gallery(
    location: str, model: str | None = None, device: str | None = None, *, search: bool = False
) -> Iterator["Gallery"]:
    """`search` asks for a gallery that exists, and embeds under a progress bar what this model has not seen."""
    import logging

    from gait_sdk.cli.progress import progress_bar
    from gait_sdk.gallery import Gallery
    from gait_sdk.sdk import GaitSDK

    logging.basicConfig(format="Warning: %(message)s")
    with GaitSDK(model, device=device) as sdk, Gallery(location, sdk) as gallery:
        if search:
            with progress_bar("Embedding the gallery for this model") as advance:
                gallery.reembed(advance)
        yield gallery


def report(as_json: bool, result: object, lines: Sequence[str]) -> None:
    """JSON is printed in ASCII, and text with its control characters spelled out, so names cannot steer a terminal."""
    if as_json:
        click.echo(json.dumps(result))
    elif lines:
        click.echo("\n".join(map(printable, lines)))


def finish(yes: bool, errors: Sequence[str] = ()) -> None:
    for error in errors:
        click.echo(f"Error: {printable(error)}", err=True)
    click.get_current_context().exit(EXIT_ERROR if errors else 0 if yes else EXIT_NO)
