"""Videos, with the `mediapipe` extra: `python -m benchmarks.video [--repeats 3]`."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from benchmarks.footage import Playback, crossing, render, write_video
from benchmarks.timing import duration, print_table, process_cost, script
from gait_sdk import Gallery
from gait_sdk.model.demo_walks import load_demo_walks

FPS, SIZE = 30, (1280, 720)

_BARE = """
import sys, av
from mediapipe.python.solutions.pose import Pose
with av.open(sys.argv[1]) as video, Pose(smooth_landmarks=False) as estimator:
    video.streams.video[0].codec_context.thread_type = "AUTO"
    for frame in video.decode(video=0):
        estimator.process(frame.to_ndarray(format="rgb24"))
"""
_PLAYBACK = """
import sys
from benchmarks.video import Playback, walks
from gait_sdk import read_poses
read_poses(sys.argv[1], estimator=Playback(walks()[0]))
"""


def walks() -> list[np.ndarray]:
    return [walk.poses.keypoints for walk in load_demo_walks() if walk.view == 54 and walk.in_gallery]


def footage(passes: int, empty_share: float) -> Iterator[np.ndarray]:
    """Walkers in turn, under a sensor's noise."""
    noise = np.random.default_rng(0).integers(0, 6, (7, *SIZE[::-1], 1), np.uint8)
    empty = render(None, SIZE)
    for poses in walks()[:passes]:
        before = repeat(empty, round(len(poses) * empty_share / (1 - empty_share)))
        for number, picture in enumerate(chain(before, (render(pose, SIZE) for pose in crossing(poses, SIZE)))):
            yield picture + noise[number % len(noise)]


def speed_rows(folder: Path, repeats: int) -> Iterator[list[str]]:
    with Gallery(folder / "people.db") as gallery:
        gallery.enroll("Ana", walks()[0], FPS)
    for name, passes, empty_share in (("Someone always in view", 6, 0.0), ("Empty nine tenths of the time", 3, 0.9)):
        video = write_video(folder / "hall.mp4", footage(passes, empty_share), crf=23)
        bare = process_cost([sys.executable, "-c", _BARE, video], repeats)
        command: list[str | Path] = [
            script("gait"),
            "identify",
            folder / "people.db",
            video,
            "--estimator",
            "mediapipe",
        ]
        ours = process_cost(command, repeats, ok=(0, 1))
        ratios = [f"{ours.seconds / bare.seconds:.2f}", f"{ours.cpu_seconds / bare.cpu_seconds:.2f}"]
        yield [
            f"{name}, {4 * passes / (1 - empty_share):.0f} s",
            duration(bare.seconds),
            duration(ours.seconds),
            *ratios,
        ]


def memory_rows(folder: Path) -> Iterator[list[str]]:
    playback = Playback(walks()[0])
    for minutes in (6, 60):
        numbers = (frame % 400 if frame % 400 < len(playback.poses) else None for frame in range(minutes * 60 * FPS))
        video = write_video(folder / "long.mp4", map(playback.picture, numbers))
        yield [f"{minutes} minutes", f"{process_cost([sys.executable, '-c', _PLAYBACK, video]).megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        header = ["720p footage", "Decoding and MediaPipe", "`gait identify`", "Ratio", "Ratio in CPU time"]
        print_table(header, speed_rows(Path(folder), repeats))
        print_table(["Video, with an estimator that costs nothing", "Peak memory"], memory_rows(Path(folder)))


if __name__ == "__main__":
    main()
