"""`gait extract`: save a video's poses, so that the estimator runs once."""

from pathlib import Path

import click

from gait_sdk.cli.options import reading_options
from gait_sdk.cli.shell import printable
from gait_sdk.read_options import ReadOptions


@click.command("extract")
@click.argument("video", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A .npz or .json file to write.  [default: a new NAME.npz beside the video]",
)
@reading_options
def command(video: Path, out: Path | None, reading: ReadOptions) -> None:
    """Save a video's tracks as a pose file, which every command takes in its place."""
    from gait_sdk.cli.outputs import check_output
    from gait_sdk.poses.writing import write_poses
    from gait_sdk.readers.read import read_tracks

    if out is None:
        out = video.parent / f"{video.stem}.npz"
        if out.exists():
            raise click.UsageError(f"{printable(out)} exists already: name the file to write with --out")
    check_output(out, "--out", (".npz", ".json"), [video])
    tracks = read_tracks(video, reading)
    write_poses(out, tracks)
    seconds = sum(track.seconds for track in tracks)
    click.echo(printable(f"Wrote {len(tracks)} track{'s' * (len(tracks) > 1)}, {seconds:.1f} s in all, to {out}"))
