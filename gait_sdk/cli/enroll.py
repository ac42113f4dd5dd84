"""`gait enroll`: add one person's walks, or a folder of people."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gait_sdk.cli import galleries, walkers
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.progress import with_progress
from gait_sdk.cli.shell import printable, real_url
from gait_sdk.errors import GaitError, naming
from gait_sdk.read_options import ReadOptions

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery


@click.command("enroll")
@galleries.gallery_argument
@click.argument("who", metavar="NAME|FOLDER")
@click.argument("files", nargs=-1, type=galleries.POSE_FILE)
@walkers.cameras_option
@walkers.tracks_option
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    who: str,
    files: tuple[Path, ...],
    cameras: tuple[str, ...],
    track_ids: tuple[str, ...],
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Add a person's walks, or a folder of people, to a gallery.

    GALLERY is a file, made if need be, or a postgresql:// URL. Give a NAME and videos or pose FILES, or one FOLDER laid
    out as <person>/[<camera>/]<walk>. Someone who passes several times gives a walk for each pass. Walks that are
    already there are skipped, so it is safe to run again.

    Exits with 0 if every walk is in the gallery, 1 if the quality gate refused some, and 2 on an error.
    """
    if files:
        wanted = [(_check_name(who), recording) for recording in walkers.with_cameras(files, cameras, track_ids)]
    elif track_ids or len(cameras) > 1:
        raise click.UsageError("--track, and --camera more than once, need a NAME and files")
    else:
        wanted = _find_people(who, cameras[0] if cameras else None)
    walks, errors = [], []
    with galleries.open_gallery(location, model, device) as gallery:
        for name, recording in with_progress(wanted, "Enrolling"):
            try:
                for found in walkers.read_passes([recording], reading, track_ids, gallery.sdk):
                    with naming(recording[0]):
                        walks.append(_enroll(gallery, name, found))
            except GaitError as error:
                errors.append(str(error))
    galleries.report(as_json, {"walks": walks, "errors": errors}, [_line(walk) for walk in walks])
    galleries.finish(all(walk["status"] != "refused" for walk in walks), errors)


def _enroll(gallery: "Gallery", name: str, found: walkers.Pass) -> dict[str, Any]:
    from gait_sdk.gallery import UnusableWalk

    try:
        status, reason = "enrolled" if gallery.enroll(name, found.track, camera=found.camera) else "present", None
    except UnusableWalk as refusal:
        status, reason = "refused", refusal.reason
    return {"name": name, **walkers.describe([found]), "status": status, "reason": reason}


def _find_people(folder: str, camera: str | None) -> list[tuple[str, walkers.Recording]]:
    from gait_sdk.gallery.labels import check_camera
    from gait_sdk.readers.people import find_walks, left_out

    if not os.path.isdir(folder):  # noqa: PTH112 (pathlib's raises on a long name)
        raise click.UsageError("give a NAME and its pose files, or a FOLDER of people")
    camera = check_camera(camera)
    walks = find_walks(folder, ("person", "camera"))
    for note in left_out(folder, walks):
        click.echo(f"Left out {printable(note)}", err=True)
    return [(walk.person, (walk.path, camera or walk.view)) for walk in walks]


def _check_name(who: str) -> str:
    """A forgotten or swapped argument must not become a person."""
    from gait_sdk.gallery.labels import check_label

    is_path = os.path.lexists(who) and (os.sep in who or not Path(who).is_dir())
    if is_path or real_url(click.get_current_context(), None, who) != who:
        raise click.UsageError(f"{who!r} is a file or gallery, where the person's NAME belongs")
    return check_label(who)


def _line(walk: dict[str, Any]) -> str:
    source = walkers.label(walk)
    outcome = {"enrolled": "Enrolled", "present": "Already had", "refused": "Did not enrol"}[walk["status"]]
    return f"{outcome} {walk['name']} from {source}" + (f": {walk['reason']}" if walk["reason"] else "")
