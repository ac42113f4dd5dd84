"""Every interface, timed beside the baseline network in the same run.

python -m benchmarks.interfaces [--model FILE] [--device cuda] [PART ...]

The baseline is the network alone, on as many 60-frame clips as our model runs. Our times include all preparation.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np

from benchmarks.timing import duration, print_table, process_cost, script, seconds
from benchmarks.workloads import ragged, walks, with_gaps
from gait_sdk import GaitSDK, PoseSequence, write_poses
from gait_sdk.cli.options import model_options
from gait_sdk.cli.shell import plain_errors
from gait_sdk.engines import PLAN_SUFFIXES, open_engine
from gait_sdk.engines.onnx import default_threads
from gait_sdk.engines.onnx_session import import_onnxruntime
from gait_sdk.model.info import EMBEDDING_SIZE, INPUT_NAME, ModelInfo
from gait_sdk.model.preparation import Preparation

Rows = Iterator[tuple[object, ...]]


@dataclass
class Setup:
    model: str | None
    device: str | None
    folder: Path

    @cached_property
    def sdk(self) -> GaitSDK:
        return GaitSDK(self.model, self.device)

    @property
    def is_plan(self) -> bool:
        return Path(self.model or "").suffix.lower() in PLAN_SUFFIXES

    @property
    def on_gpu(self) -> bool:
        return self.is_plan or self.device not in (None, "cpu")

    @cached_property
    def baseline(self) -> Callable[[np.ndarray], object]:
        """On a GPU: our engine, at our precision. On the CPU: ONNX Runtime on as many cores, 16 clips at a time."""
        from benchmarks.baseline import GaitGraph
        from export.checkpoint import convert
        from export.onnx_file import serialize
        from export.pipeline import export_model

        source = self.folder / "baseline.onnx"
        info = ModelInfo(role="embedder", preparation=Preparation(), views=(), fingerprint="baseline")
        source.write_bytes(serialize(convert(GaitGraph().eval(), info).graph))
        if self.on_gpu:
            files = export_model(
                source, self.folder / "baseline", tensorrt=self.is_plan, precision=self.sdk.info.precision
            )
            return open_engine(files[-1].path, self.device).run
        runtime = import_onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = default_threads()  # left alone, it counts cores that this process may not use
        session = runtime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
        return lambda clips: [session.run(None, {INPUT_NAME: clips[i : i + 16]}) for i in range(0, len(clips), 16)]


@dataclass
class NoNetwork:
    """An engine that only counts clips, which leaves the host's share of the work."""

    info: ModelInfo
    clips: int = 0

    def run(self, clips: np.ndarray) -> np.ndarray:
        self.clips += len(clips)
        return np.ones((len(clips), EMBEDDING_SIZE), np.float32)

    def close(self) -> None:
        pass


def python_calls(setup: Setup) -> Rows:
    count = 1024 if setup.on_gpu else 128
    clips, long_walk = walks(count, 60), walks(1, 2 * 60 * 30)[0]
    inputs: dict[str, tuple[Any, float]] = {
        "one clip": (clips[0], 30),
        f"{count:,} clips": (clips, 30),
        f"{count:,} clips with missing joints": (with_gaps(clips), 30),
        f"a list of {count // 2} walks of 1 to 4 s, 25 fps": (ragged(count // 2), 25),
        "a two-minute walk": (long_walk, 30),
    }
    yield "Python", "Clips run", "Time", "Clips a second", "Host work a clip", "Baseline", "Speed-up"
    for name, (poses, fps) in inputs.items():
        counter = NoNetwork(setup.sdk.info)
        host_only = partial(GaitSDK.from_engine(counter).embed, poses, fps)
        host_only()
        run = counter.clips
        host, theirs = seconds(host_only, 0.1), seconds(partial(setup.baseline, walks(run, 60)), 1)
        time.sleep(0.2)  # until the baseline's threads stop spinning
        ours = seconds(partial(setup.sdk.embed, poses, fps))
        times = duration(ours), f"{run / ours:,.0f}", duration(host / run), duration(theirs)
        yield f"`embed`: {name}", f"{run:,}", *times, f"{theirs / ours:.1f}×"
    if setup.sdk.views:
        for name, poses in (("one clip", clips[0]), ("a two-minute walk", long_walk)):
            ours = seconds(partial(setup.sdk.generate_views, poses), 0.3)
            yield f"`generate_views`: {name}", "", duration(ours), "", "", "", ""


def processes(setup: Setup) -> Rows:
    folder, options = (
        setup.folder,
        [f"--{key}={value}" for key in ("model", "device") if (value := getattr(setup, key))],
    )
    (folder / "walks").mkdir()
    for index, poses in enumerate(walks(100)):
        write_poses(folder / "walks" / f"{index}.npz", [PoseSequence(poses, 30)])
    np.save(folder / "clip.npy", walks(1, 60)[0])
    walk, gallery, gait = folder / "walks" / "0.npz", folder / "people.db", script("gait")

    def python(call: str) -> list[Any]:
        start = f"import numpy as np, gait_sdk; sdk = gait_sdk.GaitSDK({setup.model!r}, {setup.device!r})"
        return [sys.executable, "-c", f"{start}; clip = np.load({str(folder / 'clip.npy')!r}); sdk.{call}"]

    commands: dict[str, list[Any]] = {
        "Python, start to the first embedding": python("embed(clip)"),
        "Python, 10,000 clips in one call (122 MB of input)": python("embed(np.tile(clip, (10_000, 1, 1, 1)))"),
        "Python, a one-hour walk (22 MB of input)": python("embed(np.tile(clip, (1800, 1, 1)))"),
        "`gait --help`": [gait, "--help"],
        "`gait demo`": [gait, "demo", *options],
        "`gait inspect`": [gait, "inspect", walk],
        "`gait embed`, one file": [gait, "embed", walk, *options],
        "`gait embed`, 100 files": [gait, "embed", folder / "walks", *options],
        "`gait enroll`": [gait, "enroll", gallery, "Ana", walk, *options],
        "`gait identify`": [gait, "identify", gallery, walk, *options],
        "`gait verify`": [gait, "verify", gallery, "Ana", walk, *options],
        "`gait list`": [gait, "list", gallery],
        "`gait remove`": [gait, "remove", gallery, "Ana"],
        "`gait doctor`": [gait, "doctor", *options],
    }
    yield from _costs("Process", commands)


def exports(setup: Setup) -> Rows:
    from training.checkpoint import load_model, save_model

    save_model(load_model("default"), checkpoint := setup.folder / "model.safetensors")
    export = [script("gait-export"), "--out", setup.folder / "exported"]
    commands = {"checkpoint to ONNX": [*export, checkpoint], "ONNX to fp16": [*export, "default", "--precision=fp16"]}
    if setup.is_plan:
        commands["ONNX to plans"] = [*export, "default", "--format=tensorrt"]
    yield from _costs("`gait-export`", commands)


def training_steps(setup: Setup) -> Rows:
    import torch

    from benchmarks.baseline import GaitGraph
    from training.losses import supervised_contrastive
    from training.models import PRESETS, GaitModel

    device = torch.device(setup.device or "cuda" if setup.on_gpu and torch.cuda.is_available() else "cpu")
    count = 128 if device.type == "cuda" else 32
    clips, people = torch.tensor(walks(count, 60), device=device), torch.arange(count, device=device) // 4

    def step_time(model: torch.nn.Module) -> float:
        optimiser = torch.optim.AdamW(model.to(device).train().parameters())

        def step() -> float:
            optimiser.zero_grad()
            loss = supervised_contrastive(model(clips), people, 0.1)
            loss.backward()
            optimiser.step()
            return loss.item()  # waits for a GPU

        step()
        return seconds(step, 1.5)

    ours, theirs = step_time(GaitModel(PRESETS["default"])), step_time(GaitGraph())
    yield f"Training step on {device}", "Time", "Baseline", "Speed-up"
    yield f"`default` recognizer, {count} clips", duration(ours), duration(theirs), f"{theirs / ours:.1f}×"


def _costs(title: str, commands: dict[str, list[Any]]) -> Rows:
    yield title, "Time", "CPU time", "Peak memory"
    for name, command in commands.items():
        cost = process_cost(command, ok=(0, 1) if command[1] in ("identify", "verify", "doctor") else (0,))
        yield name, duration(cost.seconds), duration(cost.cpu_seconds), f"{cost.megabytes:.0f} MB"


PARTS = {"python": python_calls, "processes": processes, "export": exports, "training": training_steps}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@model_options
def main(parts: tuple[str, ...], model: str | None, device: str | None) -> None:
    with plain_errors(), TemporaryDirectory() as folder:
        setup = Setup(model, device, Path(folder))
        for part in parts or PARTS:
            rows = PARTS[part](setup)
            print_table(list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
