"""`gait copy`: export, import or move a gallery."""

import click

from gait_sdk.cli import galleries
from gait_sdk.cli.shell import real_url


@click.command("copy")
@click.argument("source", callback=real_url)
@click.argument("target", callback=real_url)
@galleries.json_option
def command(source: str, target: str, as_json: bool) -> None:
    """Export or import: add one gallery's people to another.

    SOURCE and TARGET are files or postgresql:// URLs, and TARGET is made if need be. It gains every walk or none, and
    loses nothing. Exits with 0, or 2 on an error.
    """
    from gait_sdk.gallery import Gallery

    with Gallery(target) as gallery:
        walks = gallery.import_from(source)
    galleries.report(as_json, {"walks": walks}, [f"Copied {walks:,} new walk{'s' * (walks != 1)}"])
