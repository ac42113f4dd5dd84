"""Time and memory of parsing and scoring a set laid out like OUMVLP-Pose. `--walks 270000` is that set's size.

A random projection stands in for the network, so these are the costs of the loader, the metrics and the plots.
"""

import json
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from benchmarks.timing import duration, print_table, process_cost
from gait_sdk import GaitSDK
from gait_sdk.model.info import EMBEDDING_SIZE, ModelInfo
from gait_sdk.model.preparation import Preparation
from training.datasets import open_dataset
from training.evaluation.evaluate import evaluate
from training.evaluation.plots import write_plots

VIEWS = (*range(0, 91, 15), *range(180, 271, 15))
FRAMES = 26


class StandIn:
    info = ModelInfo(role="embedder", preparation=Preparation(window=30), views=(), fingerprint="stand-in")
    projection = np.random.default_rng(0).normal(size=(34, EMBEDDING_SIZE)).astype(np.float32)

    def run(self, clips: np.ndarray) -> np.ndarray:
        return (clips[:, 0, :, :2] - 300).reshape(len(clips), -1) @ self.projection

    def close(self) -> None:
        pass


def write_set(root: Path, walks: int, all_test: bool) -> None:
    """OpenGait's pickles: the same walks as JSON would take 26 times as many files."""
    random = np.random.default_rng(0)
    poses = np.ones((FRAMES, 17, 3), np.float32)
    for person in range(1, -(-walks // (2 * len(VIEWS))) + 1):
        body = random.uniform(200, 400, (17, 2)) + np.outer(np.arange(17), (0, 60))  # upright, or it is refused
        for take in ("00", "01"):
            for view in VIEWS:
                poses[..., :2] = body + random.normal(0, 40, (17, 2))
                folder = root / f"{person * (1 + all_test):05}" / take / f"{view:03}"
                folder.mkdir(parents=True)
                (folder / f"{view:03}.pkl").write_bytes(pickle.dumps(poses))


def run_step(step: str, root: Path) -> None:
    dataset = open_dataset(root)
    if step == "evaluate":
        report = evaluate(GaitSDK.from_engine(StandIn()), dataset, adapt=True)
        assert json.loads(report.to_json())["dataset"]["walks"] == len(dataset.test)
        write_plots(report, root.parent)


def measure_steps(root: Path) -> Iterator[list[str]]:
    steps = {"Parse into the cache": "open", "Open again": "open", "Evaluate with --adapt, and plot": "evaluate"}
    for label, step in steps.items():
        cost = process_cost([sys.executable, "-m", "benchmarks.evaluation", "--step", step, root])
        yield [label, duration(cost.seconds), duration(cost.cpu_seconds), f"{cost.megabytes:,.0f} MB"]


@click.command(help=__doc__)
@click.option("--walks", default=20_000, show_default=True)
@click.option("--all-test", is_flag=True, help="Make everyone a test person, and not every second one.")
@click.option("--step", type=(str, Path), hidden=True)
def main(walks: int, all_test: bool, step: tuple[str, Path] | None) -> None:
    if step:
        return run_step(*step)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GAIT_CACHE"] = str(Path(folder, "cache"))
        write_set(Path(folder, "set"), walks, all_test)
        header = [f"{walks:,} walks, {walks * FRAMES:,} frames", "Time", "CPU time", "Peak memory"]
        print_table(header, measure_steps(Path(folder, "set")))


if __name__ == "__main__":
    main()
