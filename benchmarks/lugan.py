"""Whether LUGAN learns from the paper's losses alone: its joint error against that of leaving the walk unchanged.

    python -m benchmarks.lugan TRAIN_3D.npz TEST_3D.npz [--steps N] [--seed 0]

Each piece of a training walk is filmed from one view only, so no two clips show the same moment.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch

from benchmarks.timing import print_table
from training.datasets import open_dataset
from training.datasets.filming import SECONDS, VIEWS, with_confidence
from training.evaluation.generation import JointError, compare_3d
from training.evaluation.torch_engine import as_sdk
from training.fit.data import split
from training.fit.distributed import distributed_context
from training.fit.run import Job, train
from training.fit.settings import Choices
from training.rng import Rng
from training.simulation.camera import Cameras
from training.simulation.motion import load_motion
from training.simulation.studio import JITTER


def film_unaligned(source: Path, target: Path) -> None:
    motion, rng = load_motion(source), Rng(0)
    frames = round(SECONDS * motion.fps)
    pieces = [walk.unfold(0, frames, frames).permute(0, 3, 1, 2) for walk in motion.walks() if len(walk) >= frames]
    subject = np.repeat(motion.subject[motion.length >= frames], [len(piece) for piece in pieces])
    joints, view = torch.cat(pieces), np.resize(VIEWS, len(subject))
    pixels = Cameras.studio(torch.tensor(view), rng).film(joints + JITTER * rng.normal(*joints.shape), motion.fps)
    keypoints, length = with_confidence(pixels).reshape(-1, 17, 3), np.full(len(subject), frames)
    np.savez(target, keypoints=keypoints, length=length, subject=subject, view=view, fps=motion.fps)


def joint_error(train_set: Path, test_set: Path, steps: int | None, seed: int) -> JointError:
    with tempfile.TemporaryDirectory() as folder, distributed_context() as context:
        film_unaligned(train_set, Path(folder, "unaligned.npz"))
        parts = split([open_dataset(Path(folder, "unaligned.npz"))], share=0)
        settings = Choices(seed=seed, lugan_steps=steps, paper_losses=True).settings(parts)
        model = train(Job(settings, parts, Path(folder, "run"), lugan_only=True), context)
    return compare_3d(as_sdk(model), open_dataset(test_set))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    error = joint_error(arguments.train, arguments.test, arguments.steps, arguments.seed)
    rows = {"Unchanged": error.unchanged, "LUGAN": error.generated, "Gain": error.gain}
    print_table(["", "Joint error, mm (95% interval)"], [[name, str(value)] for name, value in rows.items()])


if __name__ == "__main__":
    main()
