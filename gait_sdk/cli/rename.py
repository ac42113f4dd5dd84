"""`gait rename`: give an enrolled person another name."""

import click

from gait_sdk.cli import galleries
from gait_sdk.cli.shell import real_url


@click.command("rename")
@galleries.gallery_argument
@click.argument("name")
@click.argument("new_name", callback=real_url)
@galleries.json_option
def command(location: str, name: str, new_name: str, as_json: bool) -> None:
    """Give a person a name that no one else has.

    GALLERY is a file or a postgresql:// URL. Exits with 0, or 2 on an error.
    """
    from gait_sdk.gallery import Gallery

    with Gallery(location) as gallery:
        gallery.rename(name, new_name)
    galleries.report(as_json, {"renamed": name, "name": new_name}, [f"Renamed {name} to {new_name}"])
