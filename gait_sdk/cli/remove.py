"""`gait remove`: erase people from a gallery."""

import click

from gait_sdk.cli import galleries


@click.command("remove")
@galleries.gallery_argument
@click.argument("names", nargs=-1, required=True)
@galleries.json_option
def command(location: str, names: tuple[str, ...], as_json: bool) -> None:
    """Erase people and all of their walks from a gallery.

    GALLERY is a file or a postgresql:// URL. Exits with 0, or 2 on an error. If one of the NAMES is not enrolled,
    that is an error and no one is erased.
    """
    from gait_sdk.gallery import Gallery

    with Gallery(location) as gallery:
        walks = gallery.remove(*names)
    line = f"Removed {', '.join(dict.fromkeys(names))}, with {walks} walk{'s' * (walks != 1)}"
    galleries.report(as_json, {"removed": names, "walks": walks}, [line])
