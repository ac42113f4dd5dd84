"""A SQLite gallery at scale: opening, search beside NumPy's matmul, memory, and each kind of change.

    python -m benchmarks.gallery [--walks 1000000] [--walks-each 1]

The vectors are random, and each filler walk keeps one frame of keypoints, where a real one keeps about a hundred.
The file is in the system's cache when it is opened. A million walks take 2 GB of disk.
"""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import count, repeat

import click
import numpy as np

from benchmarks.timing import duration, peak_megabytes, print_table, process_cost, script, seconds
from gait_sdk import GaitSDK, Gallery, write_poses
from gait_sdk.gallery.search import SAMPLE
from gait_sdk.gallery.stores import open_store
from gait_sdk.gallery.stores.database import listed
from gait_sdk.gallery.stores.schema import name_bucket, vector_table
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.matching.evidence import remeasure
from gait_sdk.model.demo_walks import load_demo_walks
from gait_sdk.model.info import EMBEDDING_SIZE

CHUNK = 20_000


def fill(location: str, walks: int, walks_each: int) -> None:
    """Write the rows in bulk: enrolling a million walks one by one would take most of an hour."""
    rng, frame = np.random.default_rng(0), np.ones((17, 3), "<f4").tobytes()
    real = load_demo_walks()[0].poses
    with closing(open_store(location)) as store, store.transaction("create"):
        db = store.db
        Vectors(db, GaitSDK().fingerprint).extend({}, walks)
        names = ((person + 1, f"person {person}") for person in range(-(-walks // walks_each)))
        db.run_many("INSERT INTO gait_people VALUES (?, ?, ?)", ((i, name_bucket(name), name) for i, name in names))
        for start in range(0, walks, CHUNK):
            numbers = range(start + 1, min(start + CHUNK, walks) + 1)
            vectors = rng.standard_normal((len(numbers), EMBEDDING_SIZE), np.float32)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            people = [(walk - 1) // walks_each + 1 for walk in numbers]
            rows = ((walk, person, f"camera {walk % 4}", frame) for walk, person in zip(numbers, people, strict=True))
            columns = "id, person, bucket, camera, fps, keypoints"
            db.run_many(f"INSERT INTO gait_walks ({columns}) VALUES (?, ?, 0, ?, 30, ?)", rows)
            sql = f"INSERT INTO {vector_table(1)} (walk, person, vector, measures) VALUES (?, ?, {db.vector_in}, ?)"
            db.run_many(sql, zip(numbers, people, map(db.pack, vectors), repeat(remeasure(real).tobytes())))
        # Only the sample that scoring is fitted to needs whole keypoints.
        sample = listed(store.some_people(2 * SAMPLE))
        db.run(f"UPDATE gait_walks SET keypoints = ? WHERE person IN ({sample})", real.keypoints.tobytes())


def measure(location: str, walks: int, clock: Callable[[], float]) -> list[tuple[str, str, str]]:
    """Run this in a fresh process, so that the peak memory is the gallery's."""
    sdk, demo = GaitSDK(), load_demo_walks()
    walk, size = demo[0].poses, walks * EMBEDDING_SIZE * 4
    query = sdk.embed(walk)
    start = clock()
    with Gallery(location, sdk) as gallery:
        gallery.identify(walk)
        opening = clock() - start
        search = seconds(lambda: gallery.identify(walk), 3, clock)
        verify = seconds(lambda: gallery.verify("person 0", walk), 0.5, clock)
        added, removed = count(), count()

        def enrol_another() -> int:
            number = next(added)  # no two people may share a walk
            return gallery.enroll(f"new {number}", walk.keypoints + np.array([number + 1, 0, 0]), walk.fps)

        enrol = seconds(enrol_another, 1, clock)
        changed = seconds(lambda: (enrol_another(), gallery.identify(walk)), 2, clock)
        remove = seconds(lambda: gallery.remove(f"person {next(removed)}"), 0.05, clock)
        gallery.identify(walk)
        peak = peak_megabytes() * 1e6
    matrix = np.ones((walks, EMBEDDING_SIZE), np.float32)
    matmul = seconds(lambda: matrix @ query, 3, clock)
    return [
        ("Open, and the first `identify`", duration(opening), ""),
        ("`identify`, from keypoints", duration(search), f"{search / matmul:.2f}× NumPy's matmul, {duration(matmul)}"),
        ("`verify`", duration(verify), ""),
        ("`enroll`, from keypoints to disk", duration(enrol), ""),
        ("`enroll`, then `identify`", duration(changed), ""),
        ("`remove`", duration(remove), ""),
        ("Peak memory of the process", f"{peak / 1e6:,.0f} MB", f"{peak / size:.2f}× the vectors"),
    ]


@click.command(help=__doc__)
@click.option("--walks", default=1_000_000, type=click.IntRange(1000), show_default=True)
@click.option("--walks-each", default=1, type=click.IntRange(1), show_default=True, help="Walks to a person.")
@click.option("--cpu-time", is_flag=True, help="Count processor time, for a busy machine. It leaves out the disk.")
def main(walks: int, walks_each: int, cpu_time: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        location, file = f"{folder}/people.db", f"{folder}/walk.npz"
        fill(location, walks, walks_each)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            rows = fresh.submit(measure, location, walks, time.process_time if cpu_time else time.perf_counter).result()
        write_poses(file, [load_demo_walks()[0].poses])
        for name, *arguments in (["enroll", "Ana", file], ["identify", file]):
            cost = process_cost([script("gait"), name, location, *arguments], ok=(0, 1))
            rows.append((f"`gait {name}`", duration(cost.cpu_seconds if cpu_time else cost.seconds), ""))
    print_table([f"A gallery of {walks:,} walks", "Measured", "Against"], rows)


if __name__ == "__main__":
    main()
