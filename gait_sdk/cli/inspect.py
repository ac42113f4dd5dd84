"""`gait inspect`: what a pose file holds, and whether it can be used."""

import json
from pathlib import Path
from typing import Any

import click

from gait_sdk.cli.options import reading_options
from gait_sdk.cli.shell import printable
from gait_sdk.read_options import ReadOptions

_TRACKS_SHOWN = 20


@click.command("inspect")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@reading_options
@click.option(
    "--plot",
    type=click.Path(path_type=Path),
    is_flag=False,
    flag_value=Path(),
    metavar="[IMAGE]",
    help="Draw the tracks to a .png, .svg or .pdf.  [default: a new NAME-tracks.png here]",
)
@click.option("--json", "as_json", is_flag=True, help="Print every track, as JSON.")
def command(file: Path, reading: ReadOptions, plot: Path | None, as_json: bool) -> None:
    """Say what a pose file or folder holds, and whether it is usable."""
    from gait_sdk.inspection.facts import inspect_file

    inspection = inspect_file(file, reading)
    click.echo(json.dumps(inspection.facts) if as_json else "\n".join(map(printable, _report(inspection.facts))))
    if plot is not None:
        from gait_sdk.inspection.plot import plot_inspection

        target = plot if plot.name else _unused_name(file)
        plot_inspection(inspection, target)
        click.echo(f"Drew {printable(target)}", err=True)


def _unused_name(file: Path) -> Path:
    stem = f"{file.resolve().stem}-tracks"
    target, number = Path(f"{stem}.png"), 1
    while target.exists():
        number += 1
        target = Path(f"{stem}-{number}.png")
    return target


def _report(facts: dict[str, Any]) -> list[str]:
    tracks = sorted(facts["tracks"], key=lambda track: not track["usable"])
    rates = ", ".join(f"{rate:g}" for rate in sorted({track["fps"] for track in tracks} - {None}))
    origin = "from the file" if facts["fps_in_file"] else "as given"
    usable = sum(track["usable"] for track in tracks)
    lines = [
        f"File        {facts['file']}",
        f"Format      {facts['format']}, {facts['joints']} joints",
        f"Frames      {facts['frames']:,} with people" + (f", in {facts['videos']:,} videos" * (facts["videos"] > 1)),
        f"People      at most {facts['most_people']} in a frame, {len(tracks):,} track{'s' * (len(tracks) != 1)}",
        f"Frame rate  {f'{rates} fps, {origin}' if rates else 'unknown'}",
        *(f"Note        {note}" for note in facts["notes"]),
        *(f"Usable      not yet: {need}" for need in facts["needs"]),
    ]
    if not facts["needs"]:
        lines.append(f"Usable      {f'yes, {usable:,} of {len(tracks):,}' if usable else 'no'}")
    lines += ["", "Track   Start  Frames  Missing frames  Missing joints  Seconds  Verdict"]
    for track in tracks[:_TRACKS_SHOWN]:
        lines += _track_lines(track, facts)
    if len(tracks) > _TRACKS_SHOWN:
        lines.append(f"... and {len(tracks) - _TRACKS_SHOWN:,} more, which --json lists")
    return lines


def _track_lines(track: dict[str, Any], facts: dict[str, Any]) -> list[str]:
    name = "-" if track["track_id"] is None else str(track["track_id"])
    seconds = "?" if track["seconds"] is None else f"{track['seconds']:.1f}"
    verdict = "not judged" if track["walking_seconds"] is None else track["reason"]
    if track["usable"]:
        verdict = f"usable: {track['walking_seconds']:.1f} s of walking"
    lines = [
        f"{name:<5} {track['start_frame']:>7} {track['frames']:>7} {track['missing_frames']:>15} "
        f"{track['missing_joints']:>15.0%} {seconds:>8}  {verdict}{track['source'].removeprefix(facts['file'])}"
    ]
    if track["mostly_missing"]:
        lines.append(f"        mostly missing: {', '.join(track['mostly_missing'])}")
    return lines
