"""`gait calibrate`: set a gallery's thresholds from the site's own named walks."""

from pathlib import Path

import click

from gait_sdk.cli import galleries, walkers
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.progress import with_progress
from gait_sdk.read_options import ReadOptions


@click.command("calibrate")
@galleries.gallery_argument
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@galleries.rate_option
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the walks' DET curve to a .png, .svg or .pdf."
)
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    folder: Path,
    rate: float | None,
    plot: Path | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Set a gallery's thresholds from the site's own named walks.

    GALLERY is a file or a postgresql:// URL. FOLDER is laid out as <person>/[<camera>/]<walk>. These people need not be
    enrolled, and their walks are not kept. --rate becomes the gallery's default.

    Exits with 0, or with 2 on an error, which leaves the gallery as it was.
    """
    from gait_sdk.readers.people import find_walks

    with galleries.open_gallery(location, model, device) as gallery:
        files = find_walks(folder)
        found = [
            (file.person, each)
            for file in with_progress(files, "Reading")
            for each in walkers.read_passes([(file.path, file.view)], reading)
        ]
        names, walks, cameras = [name for name, _ in found], [p.track for _, p in found], [p.camera for _, p in found]
        calibration = gallery.calibrate(walks, names, cameras, rate, plot=plot)
    people, rate = len(set(names)), calibration.rate
    line = f"Calibrated on {len(walks)} walks of {people} people, to name at most {100 * rate:g}% of strangers."
    galleries.report(as_json, {"walks": len(walks), "people": people, "rate": rate}, [line])
