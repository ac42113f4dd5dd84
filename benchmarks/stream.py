"""Tracking and streams: `python -m benchmarks.stream [--frames 1000000] [--strangers 1000]`."""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np

from benchmarks.timing import duration, peak_megabytes, print_table, process_cost, script
from gait_sdk import GaitSDK, GaitStream, Gallery
from gait_sdk.model.demo_walks import load_demo_walks
from gait_sdk.stream import StreamTrack
from gait_sdk.tracking import split_tracks

FPS = 30
LANE = 150  # pixels; people are 200 tall, so neighbouring lanes overlap


def side_walks() -> list[np.ndarray]:
    """The demo's walks from the side, 200 pixels tall and passing the origin halfway."""
    walks = [walk.poses.keypoints for walk in load_demo_walks() if walk.view == 90]
    for walk in walks:
        middle = walk[len(walk) // 2, :, :2]
        walk[..., :2] = (walk[..., :2] - middle[11:13].mean(0)) * 200 / np.ptp(middle[:, 1])
    return walks


def scene(people: int) -> Iterator[np.ndarray]:
    """Endless frames [people,17,3] in random order. Two walkers cross in each lane, and are replaced as they leave."""
    walks, rng = side_walks(), np.random.default_rng(0)
    places = np.zeros((people, 1, 3), np.float32)
    places[:, 0, 0], places[:, 0, 1] = 1000, 500 + LANE * (np.arange(people) // 2)
    turns = np.ones((people, 1, 3), np.float32)
    turns[1::2, 0, 0] = -1
    length = min(map(len, walks))
    for frame in count():
        steps = [divmod(frame + 17 * person, length) for person in range(people)]
        poses = [walks[(lap + person) % len(walks)][step] for person, (lap, step) in enumerate(steps)]
        yield rng.permutation(np.array(poses) * turns + places)


def tracking_rows() -> Iterator[list[str]]:
    for minutes in (6, 60):
        poses = np.concatenate(list(islice(scene(3), minutes * 60 * FPS)))
        start = time.process_time()
        tracks = split_tracks(np.arange(len(poses)) // 3, poses, FPS)
        yield [f"{minutes} minutes of 3 people", f"{len(tracks):,}", duration(time.process_time() - start)]


def load_rows(sdk: GaitSDK, gallery: Gallery, folder: Path) -> Iterator[list[str]]:
    for people in (1, 20, 100):
        frames = list(islice(scene(people), (60 if people < 100 else 10) * FPS))
        stream, times = GaitStream(sdk, gallery), []
        for number, frame in enumerate(frames):
            start = time.process_time()
            stream.update(frame, number / FPS)
            times.append(time.process_time() - start)
        share = f"{np.mean(times) * FPS:.1%}"
        yield ["`GaitStream`", str(people), share, duration(float(np.median(times))), duration(max(times))]
    with (folder / "frames.jsonl").open("w") as file:
        for number, frame in enumerate(islice(scene(20), 60 * FPS)):
            print(json.dumps({"timestamp": number / FPS, "keypoints": frame.tolist()}), file=file)
    cost = process_cost([script("gait"), "watch", folder / "people.db", "--input", file.name])
    yield ["`gait watch`, with its start", "20", f"{cost.cpu_seconds / 60:.1%}", "", ""]


def memory_rows(sdk: GaitSDK, gallery: Gallery, frames: int) -> Iterator[list[str]]:
    """Someone standing and someone on a treadmill stay throughout, while others pass."""
    stream, finished = GaitStream(sdk, gallery), 0
    treadmill = side_walks()[0]
    treadmill[..., :2] += [3000, 500] - treadmill[:, 11:13, :2].mean(1, keepdims=True)
    treadmill = np.concatenate([treadmill, treadmill[::-1]])
    standing = treadmill[0] + np.array([1000, 0, 0], np.float32)
    for number, passing in enumerate(islice(scene(1), frames)):
        tracks = stream.update([standing, treadmill[number % len(treadmill)], *passing], number / FPS)
        finished += sum(track.finished for track in tracks)
        if (number + 1) % (frames // 5) == 0:
            stayed = sum(track.first_seen == 0 and not track.finished for track in tracks)
            yield [f"{number + 1:,}", f"{finished:,}", str(stayed), f"{peak_megabytes():.1f} MB"]


def stranger_rows(sdk: GaitSDK, folder: Path, strangers: int) -> Iterator[list[str]]:
    """Each track is a simulated walk of 17 s, and counts if any frame shows a name."""
    from training.simulation import simulate_walks

    enrolled, asked, fps = (0, 45, 90, 135, 180), (20, 70), 15
    # In one call, since the same seed gives other people for other views.
    known = simulate_walks(50, enrolled + asked, 1, seconds=17, fps=fps, seed=101)
    people = known.keypoints.reshape(50, -1, *known.keypoints.shape[1:])
    unknown = simulate_walks(strangers // len(enrolled), enrolled, 1, seconds=17, fps=fps, seed=102).keypoints
    for size in (1, 10, 50):
        with Gallery(folder / f"{size}.db", sdk) as gallery:
            for person, walks in enumerate(people[:size]):
                gallery.enroll(str(person), walks[: len(enrolled), : 4 * fps], fps=fps)
            stream = GaitStream(sdk, gallery)
            named = [any(state.name for state in play(stream, walk, fps)) for walk in unknown]
            right = [
                play(stream, walk, fps)[-1].name == str(person)
                for person, walks in enumerate(people[:size])
                for walk in walks[len(enrolled) :]
            ]
        yield [str(size), f"{sum(named)} of {len(named)}", f"{sum(right)} of {len(right)}"]


def play(stream: GaitStream, walk: np.ndarray, fps: float) -> list[StreamTrack]:
    return [state for frame, pose in enumerate(walk) for state in stream.update(pose, frame / fps)] + stream.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=50_000, help="frames over which memory is watched")
    parser.add_argument("--strangers", type=int, default=0, help="strangers' tracks to try; needs the train extra")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, GaitSDK(threads=1) as sdk:
        folder = Path(name)
        with Gallery(folder / "people.db", sdk) as gallery:
            for number, walk in enumerate(side_walks()):
                gallery.enroll(f"person {number // 2}", walk, fps=FPS)
            # First, since the peak never falls.
            header = ["Frames", "Tracks finished", "Tracks there from the start", "Peak memory"]
            print_table(header, memory_rows(sdk, gallery, arguments.frames))
            header = ["Stream at 30 fps", "People", "Share of a core", "Median frame", "Slowest frame"]
            print_table(header, load_rows(sdk, gallery, folder))
        print_table(["`split_tracks` at 30 fps", "Tracks", "CPU time"], tracking_rows())
        if arguments.strangers:
            header = ["People enrolled", "Strangers' tracks ever named", "Enrolled people's tracks rightly named"]
            print_table(header, stranger_rows(sdk, folder, arguments.strangers))


if __name__ == "__main__":
    main()
