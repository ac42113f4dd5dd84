"""Whether a short run of the paper preset beats the untrained network, on simulated walkers in a benchmark's layout.

    python -m benchmarks.paper_preset casia-b|oumvlp FOLDER [--steps 100]

The widths are the paper's. To suit a CPU, there are three views, one of which is generated, and small batches.
"""

import argparse
import pickle
from pathlib import Path

import numpy as np
import torch

from benchmarks.timing import print_table
from training.checkpoint import load_model
from training.cli import main as gait_train
from training.datasets import open_dataset
from training.evaluation.evaluate import evaluate
from training.evaluation.torch_engine import as_sdk
from training.fit.seeding import seeded
from training.models import GaitModel
from training.simulation import simulate_walks

PEOPLE = 20  # on each side of the split
FPS, FRAMES = 25, 20
VIEWS = {"casia-b": (54, 72, 90), "oumvlp": (60, 75, 90)}
TAKES = {"casia-b": ("nm-01", "nm-05"), "oumvlp": ("01", "00")}  # the gallery, then the probe


def write_set(layout: str, root: Path) -> None:
    made = simulate_walks(2 * PEOPLE, VIEWS[layout], 2, FRAMES / FPS, FPS)
    for poses, person, view, take in zip(made.keypoints, made.subject, made.view, made.take, strict=True):
        name = f"{person + 75 - PEOPLE:03}" if layout == "casia-b" else f"{person + 1:05}"
        folder = root / name / TAKES[layout][take] / f"{view:03}"
        folder.mkdir(parents=True)
        (folder / f"{view:03}.pkl").write_bytes(pickle.dumps(poses))


def compare(data: Path, run: Path) -> None:
    dataset, trained = open_dataset(data), load_model(run)
    with seeded(0):
        untrained = GaitModel(trained.config)
    # Without batch statistics it does no better than chance, which would be too easy to beat.
    clips = np.stack([dataset.train[index].keypoints for index in range(len(dataset.train))])
    torch.optim.swa_utils.update_bn([torch.from_numpy(clips)], untrained)
    models = {"Untrained": untrained.eval(), "Trained": trained}
    rows = [[name, str(evaluate(as_sdk(model), dataset).results["model"].rank1.mean)] for name, model in models.items()]
    print_table([dataset.protocol.name, "Rank-1, % (95% interval)"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("layout", choices=VIEWS)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args()
    data, run = options.out / "data", options.out / "run"
    write_set(options.layout, data)
    small = ["--views=90", "--people=16", f"--window={FRAMES}", f"--steps={options.steps}", "--lugan-steps=5"]
    gait_train(["fit", str(data), f"--out={run}", "--preset=paper", "--no-calibration", *small], standalone_mode=False)
    compare(data, run)


if __name__ == "__main__":
    main()
