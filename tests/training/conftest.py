"""Simulated walkers, written to each layout that `open_dataset` reads, and the `gait-train` command."""

import functools
import json
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from click.testing import CliRunner

from gait_sdk.poses.skeletons import COCO_JOINTS, SKELETONS
from training.cli import main
from training.rng import Rng
from training.simulation.studio import simulate_motion, simulate_walks

FPS = 25
CASIA_TAKES = ("nm-01", "nm-05", "bg-01", "cl-01", "nm-02", "nm-06", "nm-03", "nm-04", "bg-02", "cl-02")


@dataclass(frozen=True)
class Filmed:
    person: int  # from 0, on each side of the split
    test: bool
    view: int
    take: int
    poses: np.ndarray


@functools.cache
def film(train=3, test=3, views=(0, 90, 180), takes=2, seconds=1.6):
    made = simulate_walks(train + test, views, takes, seconds, FPS, seed=5)
    return [
        Filmed(int(person - train * (person >= train)), bool(person >= train), int(view), int(take), poses)
        for poses, person, view, take in zip(made.keypoints, made.subject, made.view, made.take, strict=True)
    ]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def numbers(pose):
    return ",".join(f"{value:.3f}" for value in pose.ravel().tolist())


def casia_name(walk):
    return f"{walk.person + (75 if walk.test else 1):03}", CASIA_TAKES[walk.take], f"{walk.view:03}"


def casia_csv(root, walks):
    header = ",".join(["image_name", *(f"{joint}_{axis}" for joint in COCO_JOINTS for axis in ("x", "y", "conf"))])
    rows = [
        f"./{'-'.join(casia_name(walk))}/{frame:06}.jpg,{numbers(pose)}"
        for walk in walks
        for frame, pose in enumerate(walk.poses, 1)
    ]
    put(root / "casia-b_pose.csv", "\n".join([header, *rows, ""]))
    return root / "casia-b_pose.csv"


def casia_pickles(root, walks):
    put(root / "mapping.txt", "not a walk")
    for walk in walks:
        put(root.joinpath(*casia_name(walk), f"{walk.view:03}.pkl"), pickle.dumps(walk.poses))
    return root


def openpose_18(poses):
    joints = np.zeros((len(poses), 18, 3))
    joints[:, SKELETONS[18]] = poses
    joints[:, 1] = poses[:, 5:7].mean(1)
    return joints.round(3)


def oumvlp_name(walk):
    """It has two takes: 01 is the gallery."""
    return f"{2 * walk.person + 1 + walk.test:05}", f"{walk.view:03}", f"{1 - walk.take:02}"


def oumvlp(root, walks):
    for walk in (walk for walk in walks if walk.take < 2):
        person, view, take = oumvlp_name(walk)
        for frame, pose in enumerate(openpose_18(walk.poses), 1):
            content = json.dumps({"version": 1.2, "people": [{"pose_keypoints_2d": pose.ravel().tolist()}]})
            put(root / "alphapose" / person / f"{view}_{take}" / f"{frame}_keypoints.json", content)
    return root


def oumvlp_pickles(root, walks):
    for walk in (walk for walk in walks if walk.take < 2):
        person, view, take = oumvlp_name(walk)
        put(root / person / take / view / f"{view}.pkl", pickle.dumps(openpose_18(walk.poses)))
    return root


def gait3d(root, walks):
    """Each test person's first walk is the probe."""
    split = {"TRAIN_SET": [], "TEST_SET": [], "PROBE_SET": []}
    for walk in walks:
        parts = (f"{2 * walk.person + walk.test:04}", f"camid{walk.view}_videoid2", f"seq{walk.take}")
        side = split["TEST_SET" if walk.test else "TRAIN_SET"]
        if parts[0] not in side:
            side.append(parts[0])
            split["PROBE_SET"] += ["-".join(parts)] * walk.test
        for frame, pose in enumerate(walk.poses, 95):
            put(root.joinpath("2D_Poses", *parts, f"human_crop_f{frame}.txt"), f"180,320,{numbers(pose)}")
    put(root / "Gait3D.json", json.dumps(split))
    return root


def grew(root, walks):
    for walk in walks:
        folder = root / ("test/gallery" if walk.test else "train") / f"{2 * walk.person + walk.test:05}"
        folder /= f"v{walk.view}t{walk.take}"
        put(folder / "00001.png", b"a silhouette")
        put(folder / "00001_3d_pose.txt", "1,2,3")
        for frame, pose in enumerate(walk.poses, 1):
            put(folder / f"{frame:05}_2d_pose.txt", f"180,320,{numbers(pose)}\n")
    return root


def folders(root, walks):
    """Split into train/ and test/ if there are people on both sides."""
    split = len({walk.test for walk in walks}) == 2
    for walk in walks:
        side = "test" if walk.test else "train"
        folder = root / (side if split else "") / f"{side} person {walk.person}" / str(walk.view)
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / f"walk{walk.take}.npz", keypoints=walk.poses, fps=FPS)
    return root


def packed(root, walks):
    """The test people if there are any, and else the training people."""
    walks = [walk for walk in walks if walk.test] or walks
    path = root / ("walks_test.npz" if walks[0].test else "walks_train.npz")
    np.savez(
        path,
        keypoints=np.concatenate([walk.poses for walk in walks]),
        length=[len(walk.poses) for walk in walks],
        subject=[walk.person for walk in walks],
        view=[walk.view for walk in walks],
        in_gallery=[walk.take == 0 for walk in walks],
        fps=FPS,
    )
    return path


def motion(root, walks):
    """3D walks of as many people, takes and frames."""
    people, takes = (len({getattr(walk, label) for walk in walks}) for label in ("person", "take"))
    frames = len(walks[0].poses)
    joints = np.stack([simulate_motion(takes, frames / FPS, FPS, Rng(5, person)).numpy() for person in range(people)])
    path = root / ("motion_test.npz" if walks[-1].test else "motion_train.npz")
    np.savez(
        path,
        joints_mm=(1000 * joints.reshape(-1, 17, 3)).astype(np.int16),
        length=np.full(people * takes, frames),
        subject=np.repeat(np.arange(people), takes),
        recording=np.tile(np.arange(takes), people),
        fps=FPS,
    )
    return path


WRITERS = {
    "casia-b": casia_pickles,
    "casia-b-csv": casia_csv,
    "oumvlp": oumvlp,
    "oumvlp-pickles": oumvlp_pickles,
    "gait3d": gait3d,
    "grew": grew,
    "folders": folders,
    "packed": packed,
    "motion": motion,
}


@pytest.fixture(scope="session")
def filmed():
    """`filmed(**sizes)` gives the walks that `write_dataset(layout, **sizes)` writes."""
    return film


@pytest.fixture(scope="session")
def write_dataset(tmp_path_factory):
    """`write_dataset(layout, train=3, test=3, views=(0, 90, 180), takes=2, seconds=1.6)` gives a fresh set's path."""

    def write(layout, **sizes):
        return WRITERS[layout](tmp_path_factory.mktemp(layout), film(**sizes))

    return write


@pytest.fixture(scope="session")
def gait_train():
    """Runs the command, checks its exit code, and gives all that it printed."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def tiny():
    """Options for a run of a few small steps."""
    return ["--steps=2", "--lugan-steps=2", "--people=4", "--clips=2", "--no-calibration", "--device=cpu"]
