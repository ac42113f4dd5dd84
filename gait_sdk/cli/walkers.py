"""What `enroll`, `identify` and `verify` share: which tracks of which files are meant, and which camera saw each."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from gait_sdk.cli.progress import with_progress
from gait_sdk.errors import naming
from gait_sdk.read_options import ReadOptions

if TYPE_CHECKING:
    from gait_sdk.poses.sequence import PoseSequence
    from gait_sdk.sdk import GaitSDK

Recording = tuple[Path, str | None]  # with its camera

cameras_option = click.option(
    "--camera",
    "cameras",
    multiple=True,
    metavar="NAME",
    help="The camera that filmed the walks: once for all files, or once for each, in their order.",
)
tracks_option = click.option(
    "--track", "track_ids", multiple=True, metavar="ID", help="A track to use, where a file shows several. Repeatable."
)
same_person_option = click.option(
    "--same-person", is_flag=True, help="Every walk is one person's: give one answer, from all of them together."
)


class Pass(NamedTuple):
    track: PoseSequence
    camera: str | None
    others: int  # the file's other tracks


def with_cameras(files: Sequence[Path], cameras: Sequence[str], track_ids: Sequence[str]) -> list[Recording]:
    from gait_sdk.gallery.labels import check_camera

    if track_ids and len(files) != 1:
        raise click.UsageError("--track needs exactly one file")
    if len(cameras) not in (0, 1, len(files)):
        raise click.UsageError(f"give --camera once, or once for each file: not {len(cameras)} times for {len(files)}")
    return [
        (file, check_camera(cameras[place % len(cameras)]) if cameras else None) for place, file in enumerate(files)
    ]


def find_recordings(
    paths: Sequence[Path], cameras: Sequence[str], track_ids: Sequence[str]
) -> tuple[list[Recording], list[str]]:
    """The recordings at or under `paths`, once each, and what went wrong in looking for them."""
    from gait_sdk.readers import people

    found: dict[Path, Recording] = {}
    errors: list[str] = []
    for path, camera in with_cameras(paths, cameras, track_ids):
        files, failures = people.find_recordings([path])
        errors += failures
        for file in files:
            found.setdefault(file.absolute(), (file, camera))
    if track_ids and len(found) > 1:
        raise click.UsageError("--track needs exactly one file")
    return list(found.values()), errors


def read_passes(
    recordings: Sequence[Recording], reading: ReadOptions, track_ids: Sequence[str] = (), sdk: GaitSDK | None = None
) -> list[Pass]:
    """One person's passes in each recording. With `sdk`, those of a recording must look like one person's."""
    from gait_sdk.gallery.walker import choose_passes
    from gait_sdk.readers.read import read_tracks

    passes = []
    for file, camera in with_progress(recordings, "Reading"):
        tracks = read_tracks(file, reading)
        with naming(file):
            passes += [Pass(track, camera, len(tracks) - 1) for track in choose_passes(tracks, track_ids, sdk)]
    return passes


def describe(passes: Sequence[Pass]) -> dict[str, Any]:
    """For JSON: where the first pass is from, and under "walks" where each is, if there are several."""
    walks = [
        {"file": track.source, "track": track.track_id, "other_tracks": others, "camera": camera}
        for track, camera, others in passes
    ]
    return walks[0] | ({"walks": walks} if len(walks) > 1 else {})


def label(described: dict[str, Any]) -> str:
    if walks := described.get("walks"):
        files = list(dict.fromkeys(walk["file"] for walk in walks))
        return f"{len(walks)} walks in {files[0] if len(files) == 1 else f'{len(files)} files'}"
    file, track, others = described["file"], described["track"], described["other_tracks"]
    return f"{file}, track {track} of {others + 1} tracks" if others else file
