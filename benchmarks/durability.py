"""Does a gallery lose an enrolment that it acknowledged, when writers are killed or race each other?

    python -m benchmarks.durability [--kills 200] [--url postgresql://...]

The URL must name a database that holds no gallery of value: the writers fill it with simulated people.
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.timing import print_table
from gait_sdk import Gallery
from gait_sdk.gallery.stores import open_store
from gait_sdk.gallery.stores.vectors import Vectors

# Enrols people of two walks each, and prints each name once `enroll` has returned.
_WRITER = """
import os, sys, zlib
import numpy as np
from gait_sdk import GaitSDK, Gallery, PoseSequence
from gait_sdk.model.demo_walks import load_demo_walks
location, prefix, count = sys.argv[1:]
walks = [walk.poses for walk in load_demo_walks()[:2]]
with Gallery(location, GaitSDK(threads=1)) as gallery:
    print("ready", flush=True)
    sys.stdin.read()
    for number in range(int(count)):
        shift = np.float32([zlib.crc32(prefix.encode()) % 100_000 / 100, number / 8, 0])  # no two may share a walk
        gallery.enroll(f"{prefix}-{number}", [PoseSequence(walk.keypoints + shift, walk.fps) for walk in walks])
        os.write(1, f"{prefix}-{number}\\n".encode())
"""


@dataclass(frozen=True)
class Outcome:
    acknowledged: int
    lost: int
    partial: int  # people with only some of their walks or vectors
    interrupted: int = 0  # kills that left a SQLite transaction unfinished


def kill_writers(location: str, kills: int) -> Outcome:
    """Kill one writer after another. On SQLite each kill is aimed at a transaction, whose journal gives it away."""
    rng, journal = random.Random(0), Path(f"{location}-journal")
    acknowledged, interrupted = [], 0
    for kill in range(kills):
        with _writer(location, f"killed{kill}", 10**6) as writer:
            try:
                assert writer.stdout and writer.stdin and writer.stdout.readline()
                writer.stdin.close()
                acknowledged.append(writer.stdout.readline().strip())
                if "://" in location:
                    time.sleep(rng.uniform(0, 0.02))
                else:
                    while not journal.exists() and writer.poll() is None:
                        time.sleep(0.0001)
                    time.sleep(rng.uniform(0, 0.002))
            finally:
                writer.kill()
            acknowledged += writer.stdout.read().split()
        interrupted += "://" not in location and journal.exists()
    return _audit(location, acknowledged, interrupted)


def race_writers(location: str, writers: int, enrolments: int) -> Outcome:
    processes = [_writer(location, f"racer{number}", enrolments) for number in range(writers)]
    for process in processes:
        assert process.stdout and process.stdout.readline()
    for process in processes:
        assert process.stdin
        process.stdin.close()
    acknowledged = []
    for process in processes:
        with process:
            assert process.stdout
            acknowledged += process.stdout.read().split()
    return _audit(location, acknowledged)


def _writer(location: str, prefix: str, count: int) -> "subprocess.Popen[str]":
    command = [sys.executable, "-c", _WRITER, location, prefix, str(count)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _audit(location: str, acknowledged: list[str], interrupted: int = 0) -> Outcome:
    with Gallery(location) as gallery:
        fingerprint = gallery.sdk.fingerprint
    with closing(open_store(location)) as store, store.transaction():
        if "://" not in location and (verdict := store.db.value("PRAGMA integrity_check")) != "ok":
            raise RuntimeError(verdict)
        vectors, names = Vectors(store.db, fingerprint), store.names()
        partial = sum(len(vectors.fetch(store.walks_of(store.person(name)))[0]) != 2 for name in names)
    return Outcome(len(acknowledged), len(set(acknowledged) - set(names)), partial, interrupted)


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True)
@click.option("--url", help="A PostgreSQL server to use in place of a temporary SQLite file.")
def main(kills: int, url: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        location = url or f"{folder}/people.db"
        raced, killed = race_writers(location, 4, 250), kill_writers(location, kills)
    aimed = "" if url else f", {killed.interrupted} of them inside a transaction"
    trials = {"4 writers at once": raced, f"{kills} kills{aimed}": killed}
    rows = [(trial, outcome.acknowledged, outcome.lost, outcome.partial) for trial, outcome in trials.items()]
    print_table(["Trial", "Enrolments acknowledged", "Lost", "Half written"], rows)
    sys.exit(any(outcome.lost or outcome.partial for outcome in trials.values()))


if __name__ == "__main__":
    main()
