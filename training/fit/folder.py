"""A run folder: what the run was started with, how far it has come, and its results."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from gait_sdk.errors import GaitError
from gait_sdk.files import atomic_path, private_path
from training.checkpoint import MODEL_FILE, read_tensors, write_tensors
from training.datasets import provenance
from training.fit.stage import Stage

FORMAT_VERSION = 1
LUGAN_FILE = "lugan.safetensors"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.model, self.lugan, self.latest = path / MODEL_FILE, path / LUGAN_FILE, path / "latest.safetensors"
        self.state, self.settings, self.logs = path / "resume.safetensors", path / "settings.json", path / "logs"

    def refuse_finished(self, lugan_only: bool = False) -> None:
        if self.model.exists() or (lugan_only and self.lugan.exists()):
            raise GaitError(f"{self.path} holds a finished run: give another --out, or delete that folder")

    @contextmanager
    def claimed(self, settings: dict[str, Any]) -> Iterator[None]:
        """Start a run here, or go on with the same one. No other process can until the block ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout as error:
            raise GaitError(f"another process is training in {self.path}") from error
        with lock:
            self.refuse_finished()
            settings = json.loads(json.dumps({"format_version": FORMAT_VERSION, **settings}))
            if any(self.path.glob("*.safetensors")):
                self._refuse_changes(settings)
            else:  # whatever was started here has left nothing to lose
                (self.path / provenance.FILE_NAME).unlink(missing_ok=True)
                with atomic_path(self.settings) as partial:
                    partial.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
            for leftover in self.path.glob(".partial-*"):
                shutil.rmtree(leftover, ignore_errors=True)
            yield

    def write_json(self, name: str, content: Any) -> None:
        """For files that name people."""
        with private_path(self.path / name) as partial:
            partial.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    def save(self, stage: Stage, done: int) -> None:
        write_tensors(self.state, "training state", stage.state_dict(), {"stage": stage.name, "done": done})

    def restore(self, stage: Stage) -> int:
        """How many of the stage's steps are done."""
        if not self.state.exists():
            return 0
        tensors, header = read_tensors(self.state, "training state")
        if header["stage"] != stage.name:
            return 0
        try:
            stage.load_state_dict(tensors)
        except (RuntimeError, ValueError, KeyError) as error:
            raise GaitError(f"{self.state} does not fit this version's networks: give another --out") from error
        return int(header["done"])

    def _refuse_changes(self, settings: dict[str, Any]) -> None:
        try:
            earlier = dict(json.loads(self.settings.read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError) as error:
            raise GaitError(f"{self.path} holds weights but no readable settings.json: give another --out") from error
        if changes := list(_differences(earlier, settings)):
            advice = "Repeat the first command to resume it, or give another --out"
            raise GaitError("\n".join([f"the run in {self.path} has other settings:", *changes, advice]))


def _differences(earlier: Any, now: Any, name: str = "") -> Iterator[str]:
    if isinstance(earlier, dict) and isinstance(now, dict):
        for key in earlier | now:
            yield from _differences(earlier.get(key), now.get(key), f"{name}.{key}")
    elif earlier != now:
        yield f"  {name[1:]} was {earlier} and is now {now}"
