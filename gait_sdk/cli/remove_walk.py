"""`gait remove-walk`: erase one walk from a gallery."""

import click

from gait_sdk.cli import galleries


@click.command("remove-walk")
@galleries.gallery_argument
@click.argument("walk_id", metavar="ID", type=int)
@galleries.json_option
def command(location: str, walk_id: int, as_json: bool) -> None:
    """Erase one walk, by the id that `gait walks` shows.

    GALLERY is a file or a postgresql:// URL. A person's last walk takes the name with it. Exits with 0, or 2 on an
    error.
    """
    from gait_sdk.gallery import Gallery

    with Gallery(location) as gallery:
        name = gallery.remove_walk(walk_id)
        gone, _ = gallery.removed_among([name])
    line = f"Removed walk {walk_id} of {name}" + (", who has no other and is no longer enrolled" if gone else "")
    galleries.report(as_json, {"walk": walk_id, "name": name, "person_removed": bool(gone)}, [line])
