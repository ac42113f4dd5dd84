"""`gait enroll`: add one person's walks, or a folder of people."""

import os
from pathlib import Path
from typing import Any

import click

from gait_sdk.cli import galleries
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.progress import with_progress
from gait_sdk.cli.shell import printable, real_url
from gait_sdk.errors import GaitError
from gait_sdk.read_options import ReadOptions


@click.command("enroll")
@galleries.gallery_argument
@click.argument("who", metavar="NAME|FOLDER")
@click.argument("files", nargs=-1, type=galleries.POSE_FILE)
@galleries.camera_option
@galleries.track_option
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    who: str,
    files: tuple[Path, ...],
    camera: str | None,
    track: str | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Add a person's walks, or a folder of people, to a gallery.

    GALLERY is a file, made if need be, or a postgresql:// URL. Give a NAME and pose FILES, or one FOLDER laid out as
    <person>/[<camera>/]<walk>. Walks that are already there are skipped, so it is safe to run again.

    Exits with 0 if every walk is in the gallery, 1 if the quality gate refused some, and 2 on an error.
    """
    from gait_sdk.gallery import UnusableWalk
    from gait_sdk.gallery.labels import check_camera

    if track is not None and len(files) != 1:
        raise click.UsageError("--track needs a NAME and exactly one file")
    check_camera(camera)
    walks, errors = [], []
    wanted = [(_check_name(who), camera, file) for file in files] if files else _find_people(who, camera)
    with galleries.open_gallery(location, model, device) as gallery:
        for name, seen_by, file in with_progress(wanted, "Enrolling"):
            try:
                walker, others = galleries.read_walker(file, reading, track)
            except GaitError as error:
                errors.append(str(error))
                continue
            try:
                status, reason = "enrolled" if gallery.enroll(name, walker, camera=seen_by) else "present", None
            except UnusableWalk as refusal:
                status, reason = "refused", refusal.reason
            except GaitError as error:
                errors.append(f"{file}: {error}")
                continue
            source = {"file": str(file), "track": walker.track_id, "other_tracks": others}
            walks.append({"name": name, "camera": seen_by, **source, "status": status, "reason": reason})
    galleries.report(as_json, {"walks": walks, "errors": errors}, [_line(walk) for walk in walks])
    galleries.finish(all(walk["status"] != "refused" for walk in walks), errors)


def _find_people(folder: str, camera: str | None) -> list[tuple[str, str | None, Path]]:
    from gait_sdk.readers.people import find_walks, left_out

    if not os.path.isdir(folder):  # noqa: PTH112 (pathlib's raises on a long name)
        raise click.UsageError("give a NAME and its pose files, or a FOLDER of people")
    walks = find_walks(folder, ("person", "camera"))
    for note in left_out(folder, walks):
        click.echo(f"Left out {printable(note)}", err=True)
    return [(walk.person, camera or walk.view, walk.path) for walk in walks]


def _check_name(who: str) -> str:
    """A forgotten or swapped argument must not become a person."""
    from gait_sdk.gallery.labels import check_label

    is_path = os.path.lexists(who) and (os.sep in who or not Path(who).is_dir())
    if is_path or real_url(click.get_current_context(), None, who) != who:
        raise click.UsageError(f"{who!r} is a file or gallery, where the person's NAME belongs")
    return check_label(who)


def _line(walk: dict[str, Any]) -> str:
    source = galleries.describe_track(walk["file"], walk["track"], walk["other_tracks"])
    outcome = {"enrolled": "Enrolled", "present": "Already had", "refused": "Did not enrol"}[walk["status"]]
    return f"{outcome} {walk['name']} from {source}" + (f": {walk['reason']}" if walk["reason"] else "")
