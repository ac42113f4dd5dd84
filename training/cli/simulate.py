"""`gait-train simulate`."""

import tempfile
from pathlib import Path

import click

from gait_sdk.cli.progress import with_progress
from gait_sdk.cli.shell import printable
from gait_sdk.errors import GaitError
from training.cli.angles import Angles
from training.cli.run_options import COUNT

MAX_FRAMES = 2_000_000  # the whole set is made in memory


@click.command("simulate", short_help="Write simulated walkers to a folder of people.")
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--people", type=COUNT, default=20, show_default=True)
@click.option("--test-people", type=COUNT, help="Put the last so many under test/, and the others under train/.")
@click.option(
    "--views", type=Angles(), default="0,45,90,135,180", show_default=True, help="0 comes towards the camera."
)
@click.option("--walks", type=COUNT, default=2, show_default=True, help="Of each person from each view.")
@click.option("--seconds", type=click.FloatRange(0.5, 60), default=4.0, show_default=True, help="Of each walk.")
@click.option("--fps", type=click.FloatRange(10, 240), default=30.0, show_default=True)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True, help="Another gives other people.")
def command(
    out: Path,
    people: int,
    test_people: int | None,
    views: tuple[float, ...],
    walks: int,
    seconds: float,
    fps: float,
    seed: int,
) -> None:
    """Invent walkers, film them with virtual cameras, and write OUT/<person>/<view>/<walk>.npz.

    `gait enroll` and the other `gait-train` commands read the folder. OUT must be new or empty.
    """
    if test_people and test_people >= people:
        raise click.UsageError("--test-people must be fewer than --people")
    count = people * len(views) * walks
    if count > MAX_FRAMES or not count * seconds * fps <= MAX_FRAMES:
        raise GaitError(f"a set may have {MAX_FRAMES:,} frames: ask for fewer, and make more sets with other seeds")
    if out.exists() and any(out.iterdir()):
        raise GaitError(f"{out} is not empty: give a new folder")

    from gait_sdk import PoseSequence, write_poses
    from training.simulation import simulate_walks

    made = simulate_walks(people, views, walks, seconds, fps, seed)
    target = out.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # An interrupted run must not leave a part that passes for the whole set.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as partial:
        for index in with_progress(range(count), "Writing"):
            person = made.subject[index] + 1
            side = "" if not test_people else "test" if person > people - test_people else "train"
            # The seed is part of the name, so that two sets in one gallery never merge two people.
            folder = Path(partial, side, f"sim{seed}-{person:03}", f"{made.view[index]:g}")
            folder.mkdir(parents=True, exist_ok=True)
            write_poses(folder / f"walk{made.take[index] + 1}.npz", PoseSequence(made.keypoints[index], fps))
        target.mkdir(exist_ok=True)
        for entry in list(Path(partial).iterdir()):
            entry.rename(target / entry.name)
    click.echo(printable(f"Wrote {count:,} walks of {people:,} simulated people to {out}"))
