"""`gait walks`: one person's enrolled walks."""

from typing import TYPE_CHECKING

import click

from gait_sdk.cli import galleries

if TYPE_CHECKING:
    from gait_sdk.gallery import EnrolledWalk


@click.command("walks")
@galleries.gallery_argument
@click.argument("name")
@galleries.json_option
def command(location: str, name: str, as_json: bool) -> None:
    """List a person's walks, with their ids and origins.

    GALLERY is a file or a postgresql:// URL. Exits with 0, or 2 on an error.
    """
    from gait_sdk.gallery import Gallery

    with Gallery(location) as gallery:
        walks = gallery.walks(name)
    galleries.report(as_json, {"walks": [walk.to_dict() for walk in walks]}, [_line(walk) for walk in walks])


def _line(walk: "EnrolledWalk") -> str:
    facts = [
        f"{walk.seconds:.1f} s",
        walk.source and f"from {walk.source} at {walk.start_seconds:.1f} s",
        walk.camera and f"camera {walk.camera}",
        walk.estimator and f"estimator {walk.estimator}",
        walk.enrolled and f"enrolled {walk.enrolled:%Y-%m-%d %H:%M} UTC",
    ]
    return f"Walk {walk.id}: {', '.join(str(fact) for fact in facts if fact)}"
