"""`gait adapt`: learn what each of a site's cameras adds, from walks without names."""

from collections import Counter
from pathlib import Path

import click

from gait_sdk.cli import galleries
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.progress import with_progress
from gait_sdk.read_options import ReadOptions


@click.command("adapt")
@galleries.gallery_argument
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--reset", is_flag=True, help="Forget the gallery's adapter, calibration and rate instead.")
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    folder: Path | None,
    reset: bool,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Adapt a gallery to its cameras, from walks without names.

    GALLERY is a file, made if need be, or a postgresql:// URL. FOLDER is laid out as <camera>/[<direction>/]<walk>,
    with the camera names that --camera takes elsewhere. Every track that walks is used, and none is kept.

    Exits with 0 if it adapted, 1 if the cameras saw too few people, and 2 on an error. Only 0 changes the gallery.
    """
    from gait_sdk.gallery.labels import canonical
    from gait_sdk.readers.people import find_walks
    from gait_sdk.readers.read import read_tracks

    if reset == (folder is not None):
        raise click.UsageError("give either a FOLDER of cameras or --reset")
    with galleries.open_gallery(location, model, device) as gallery:
        if folder is None:
            gallery.reset_tuning()
            galleries.report(as_json, {"cameras": []}, ["The gallery uses the model's own calibration again."])
            return
        files = find_walks(folder, levels=("camera", "direction"))
        found = [
            (track, file.person, file.view)
            for file in with_progress(files, "Reading")
            for track in read_tracks(file.path, reading)
        ]
        cameras = [camera for _, camera, _ in found]
        adapter = gallery.adapt([track for track, _, _ in found], cameras, directions=[way for _, _, way in found])
    results = [
        {"camera": camera, "tracks": count, "adapted": canonical(camera) in adapter.cameras}
        for camera, count in Counter(cameras).items()
    ]
    outcomes = {True: "adapted", False: "left as it is, since too few different people walked past"}
    lines = [f"{each['camera']}: {each['tracks']} tracks, {outcomes[bool(each['adapted'])]}" for each in results]
    galleries.report(as_json, {"cameras": results}, lines)
    galleries.finish(bool(adapter.cameras))
