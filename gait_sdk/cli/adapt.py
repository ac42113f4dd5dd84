"""`gait adapt`: learn a site's fixed cameras."""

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
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the cameras' floors to a .png, .svg or .pdf."
)
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    folder: Path | None,
    reset: bool,
    plot: Path | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Learn each fixed camera's floor, so that body size helps to name people.

    GALLERY is a file or a postgresql:// URL. Without FOLDER, the enrolled walks are used. FOLDER holds footage of
    anyone, as <camera>/[<direction>/]<walk>, with the names that --camera takes elsewhere. None of it is kept.

    Exits with 0 if it adapted, 1 if the cameras saw too few walks, and 2 on an error. Only 0 changes the gallery.
    """
    from gait_sdk.gallery.labels import canonical
    from gait_sdk.readers.people import find_walks
    from gait_sdk.readers.read import read_tracks

    if reset and (folder or plot):
        raise click.UsageError("--reset takes no FOLDER and no --plot")
    with galleries.open_gallery(location, model, device, search=not (reset or folder)) as gallery:
        if reset:
            gallery.reset_tuning()
            galleries.report(as_json, {"cameras": []}, ["The gallery uses the model's own calibration again."])
            return
        if folder is None:
            adapter, tracks = gallery.adapt(plot=plot), gallery.cameras()
        else:
            found = [
                (track, file.person, file.view)
                for file in with_progress(find_walks(folder, levels=("camera", "direction")), "Reading")
                for track in read_tracks(file.path, reading)
            ]
            walks, cameras, directions = zip(*found, strict=True) if found else ((), (), ())
            adapter, tracks = gallery.adapt(walks, cameras, directions=directions, plot=plot), Counter(cameras)
    results = [
        {"camera": camera, "tracks": count, "adapted": canonical(camera) in adapter.cameras}
        for camera, count in tracks.items()
    ]
    outcomes = {True: "adapted", False: "left as it is, since too few people walked past"}
    lines = [f"{each['camera']}: {each['tracks']} tracks, {outcomes[bool(each['adapted'])]}" for each in results]
    galleries.report(as_json, {"cameras": results}, lines or ["No walk names its camera: enrol with --camera."])
    galleries.finish(bool(adapter.cameras))
