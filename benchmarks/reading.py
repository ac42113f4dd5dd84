"""How long pose files take to read, and how much memory: `python -m benchmarks.reading [--long]`.

Three simulated people are in view at 30 fps. Each figure is for a whole process, tracking included.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.timing import duration, print_table, process_cost, script
from gait_sdk import PoseSequence, write_poses
from gait_sdk.model.demo_walks import load_demo_walks
from gait_sdk.poses.skeletons import COCO_JOINTS

FPS = 30
_READ = "import sys, gait_sdk; assert len(gait_sdk.read_poses(sys.argv[1], fps=30, image_size=(8000, 8000))) == 3"


def scene() -> np.ndarray:
    """[frames,3,17,3]: three people who each walk up and down their own lane, so that it can repeat for ever."""
    walk = load_demo_walks()[0].poses.keypoints
    walk[..., 2] = np.random.default_rng(0).uniform(0.6, 0.95, walk.shape[:2])
    lanes = np.array([[0, 0, 0], [500, 1500, 0], [1000, 3000, 0]], np.float32)
    return np.concatenate([walk, walk[::-1]])[:, None] + lanes[:, None]


def alphapose(folder: Path, frames: int) -> Path:
    """As AlphaPose writes it: every float32 with 17 digits, and no real ids."""
    records = [
        [
            json.dumps(
                {"keypoints": pose.ravel().tolist(), "score": 2.9873046875, "box": pose[:2, :2].ravel().tolist()}
            )
            for pose in people
        ]
        for people in scene()
    ]
    with (path := folder / "alphapose-results.json").open("w") as out:
        for frame, people in enumerate(islice(cycle(records), frames)):
            whole = (f'{{"image_id": "{frame}.jpg", "category_id": 1, {text[1:-1]}, "idx": [0.0]}}' for text in people)
            out.write(("," if frame else "[") + ", ".join(whole))
        out.write("]")
    return path


def table(folder: Path, frames: int) -> Path:
    rows = [[",".join(map(str, pose.ravel())) for pose in people] for people in scene()]
    with (path := folder / "poses.csv").open("w") as out:
        out.write(
            "frame,track_id," + ",".join(f"{j}_{axis}" for j in COCO_JOINTS for axis in ("x", "y", "conf")) + "\n"
        )
        for frame, people in enumerate(islice(cycle(rows), frames)):
            out.writelines(f"{frame},{person},{text}\n" for person, text in enumerate(people))
    return path


def openpose(folder: Path, frames: int) -> Path:
    texts = [
        json.dumps({"people": [{"pose_keypoints_2d": pose.astype(float).round(3).ravel().tolist()} for pose in people]})
        for people in scene()
    ]
    for frame, text in enumerate(islice(cycle(texts), frames)):
        (folder / f"walk_{frame:012}_keypoints.json").write_text(text)
    return folder


def ultralytics(folder: Path, frames: int) -> Path:
    texts = [
        "".join("0 0.5 0.5 0.1 0.3 " + " ".join(f"{value:g}" for value in pose.ravel()) + "\n" for pose in people)
        for people in scene() / (8000, 8000, 1)
    ]
    for frame, text in enumerate(islice(cycle(texts), frames)):
        (folder / f"walk_{frame}.txt").write_text(text)
    return folder


def saved(folder: Path, frames: int) -> Path:
    poses = np.resize(scene(), (frames, 3, 17, 3))
    write_poses(path := folder / "poses.npz", [PoseSequence(poses[:, person], FPS) for person in range(3)])
    return path


def rows(long: bool) -> Iterator[list[str]]:
    cases = [
        ("AlphaPose JSON", alphapose, 0.1, "read_poses"),
        ("AlphaPose JSON", alphapose, 0.1, "inspect"),
        ("AlphaPose JSON", alphapose, 0.1, "embed"),
        ("AlphaPose JSON", alphapose, 6, "read_poses"),
        ("AlphaPose JSON", alphapose, 60, "read_poses"),
        *[("AlphaPose JSON", alphapose, 600, "read_poses")] * long,
        ("CSV", table, 6, "read_poses"),
        ("OpenPose folder", openpose, 6, "read_poses"),
        ("Ultralytics folder", ultralytics, 6, "read_poses"),
        ("gait-poses NPZ", saved, 60, "read_poses"),
        ("gait-poses NPZ", saved, 60, "inspect"),
        ("gait-poses NPZ", saved, 6, "embed"),
    ]
    for name, write, minutes, call in cases:
        with tempfile.TemporaryDirectory() as folder:
            path = write(Path(folder), round(minutes * 60 * FPS))
            megabytes = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
            program = [sys.executable, "-c", _READ] if call == "read_poses" else [script("gait"), call, f"--fps={FPS}"]
            cost = process_cost([*program, path])
        figures = [duration(cost.seconds), duration(cost.cpu_seconds), f"{cost.megabytes:,.0f}"]
        yield [name, f"{minutes:g}", f"{megabytes:,.1f}", f"`{'gait ' * (call != 'read_poses')}{call}`", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="also read ten hours, which needs 4 GB of disk")
    header = ["Format", "Minutes", "File, MB", "Call", "Time", "CPU time", "Peak memory, MB"]
    print_table(header, rows(parser.parse_args().long))


if __name__ == "__main__":
    main()
