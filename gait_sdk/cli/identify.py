"""`gait identify`: name every track in videos and pose files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gait_sdk.cli import galleries, walkers
from gait_sdk.cli.options import model_options, reading_options
from gait_sdk.cli.outputs import check_output
from gait_sdk.cli.progress import progress_bar, with_progress
from gait_sdk.errors import GaitError, naming
from gait_sdk.read_options import ReadOptions
from gait_sdk.video import is_video

if TYPE_CHECKING:
    from gait_sdk.poses.sequence import PoseSequence

_OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.command("identify")
@galleries.gallery_argument
@click.argument("files", nargs=-1, required=True, type=galleries.POSE_FILE)
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, help="How many close people to list.")
@walkers.same_person_option
@click.option("--out", type=_OUTPUT, metavar="FILE", help="An .mp4 to write: the video, with skeletons and names.")
@click.option("--report", type=_OUTPUT, metavar="FILE", help="An .html page to write, for checking the answers.")
@walkers.cameras_option
@walkers.tracks_option
@galleries.rate_option
@reading_options
@model_options
@galleries.json_option
def command(
    location: str,
    files: tuple[Path, ...],
    k: int,
    same_person: bool,
    out: Path | None,
    report: Path | None,
    cameras: tuple[str, ...],
    track_ids: tuple[str, ...],
    rate: float | None,
    reading: ReadOptions,
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Say who walks in videos, pose files, or folders of them, track by track.

    GALLERY is a file or a postgresql:// URL. Exits with 0 if someone is named, 1 if no one is, and 2 on an error.
    """
    from gait_sdk.gallery.absences import named_stretches
    from gait_sdk.gallery.walker import tracks_with_ids
    from gait_sdk.readers.read import read_tracks
    from gait_sdk.review import Answer, write_review

    recordings, errors = walkers.find_recordings(files, cameras, track_ids)
    _check_outputs(out, report, [file for file, _ in recordings], location)
    entries: list[dict[str, Any]] = []
    answers: list[Answer] = []  # kept only for the outputs, so that an archive of any size fits in memory
    with galleries.open_gallery(location, model, device, search=True) as gallery:
        if same_person and not errors:
            passes = walkers.read_passes(recordings, reading, track_ids)
            result = gallery.identify([p.track for p in passes], k, camera=[p.camera for p in passes], rate=rate)
            entries.append(walkers.describe(passes) | result.to_dict())
            answers.append(Answer([p.track for p in passes], result))
        for file, camera in with_progress([] if same_person else recordings, "Identifying"):
            try:
                tracks = read_tracks(file, reading)
                with naming(file):
                    for track in tracks_with_ids(tracks, track_ids) if track_ids else tracks:
                        result = gallery.identify(track, k, camera=camera, rate=rate)
                        source = walkers.describe([walkers.Pass(track, camera, len(tracks) - 1)])
                        entries.append(source | result.to_dict())
                        answers += [Answer([track], result)] if out or report else []
            except GaitError as error:
                errors.append(str(error))
        lines = [line for entry in entries for line in _lines(entry)]
        galleries.report(as_json, {"tracks": entries, "errors": errors}, lines)
        if report and answers:
            write_review(report, gallery, sorted(answers, key=lambda a: (a.tracks[0].source, a.tracks[0].start_frame)))
        if out and answers:
            (video, camera), drawn = recordings[0], [(t, result.name) for own, result in answers for t in own]
            if not same_person:
                drawn = [piece for track, name in drawn for piece in named_stretches(gallery, track, name, camera)]
            _draw(video, out, drawn)
    galleries.finish(any(entry["name"] for entry in entries), errors)


def _check_outputs(out: Path | None, report: Path | None, files: Sequence[Path], location: str) -> None:
    if report is not None:
        check_output(report, "--report", (".html", ".htm"), [*files, Path(location)])
    if out is not None:
        if len(files) != 1 or not is_video(files[0]):
            raise click.UsageError("--out draws on a video, so it needs exactly one")
        check_output(out, "--out", (".mp4",), files)


def _draw(video: Path, out: Path, drawn: Sequence[tuple["PoseSequence", str | None]]) -> None:
    from gait_sdk.drawing import draw_video

    with progress_bar("Drawing, in seconds") as advance:
        draw_video(video, out, [track for track, _ in drawn], [name for _, name in drawn], advance)


def _lines(entry: dict[str, Any]) -> Iterator[str]:
    source = walkers.label(entry)
    yield f"{source}: {entry['name']}" if entry["name"] else f"{source}: unknown ({entry['reason']})"
    for candidate in entry["candidates"]:
        yield f"  {candidate['score']:7.2f}  {candidate['name']}"
    if entry["threshold"] is not None:
        yield f"  A name needs {entry['threshold']:.2f}."
