"""One training run in its folder, from the start or from where it was interrupted."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from gait_sdk.errors import GaitError
from training.checkpoint import load_model, save_model
from training.datasets import WalkSet, provenance
from training.datasets.dataset import summarise
from training.fit import validation
from training.fit.batches import Batches
from training.fit.data import Part
from training.fit.distributed import DistributedContext
from training.fit.folder import RunFolder
from training.fit.lugan import LuganStage
from training.fit.monitor import monitor, say
from training.fit.recognizer import RecognizerStage
from training.fit.settings import Settings
from training.fit.stage import Stage
from training.fit.starting import borrow_generator, new_model
from training.models import GaitModel


@dataclass(frozen=True)
class Job:
    settings: Settings
    parts: Sequence[Part]
    out: Path
    generator: Path | None = None  # a checkpoint whose generator replaces the first stage
    start: Path | None = None  # a checkpoint whose recognizer is trained further
    lugan_only: bool = False
    calibrate: bool = True
    save_every: float = 60.0  # seconds
    finish: Callable[[GaitModel], dict[str, Any]] | None = None  # changes the weights last, and gives the calibration


def train(job: Job, context: DistributedContext) -> GaitModel:
    """Leaves `model.safetensors` in the job's folder or, for LUGAN alone, `lugan.safetensors`."""
    settings, folder = job.settings, RunFolder(job.out)
    folder.refuse_finished(job.lugan_only)
    model = load_model(job.start) if job.start else new_model(settings)
    if job.generator:
        borrow_generator(model, job.generator)
    needs_lugan = model.generator is not None and not (job.generator or job.start)
    if job.lugan_only and not needs_lugan:
        raise GaitError("there is no LUGAN to train: --stage lugan goes with neither --no-views nor --generator")
    batches = Batches(job.parts, settings.config.preparation, settings.recipe, context.device)
    arguments = (model.to(context.device), batches, settings.schedule, settings.seed, context)

    with ExitStack() as stack:
        stack.enter_context(flushing_denormals())
        if context.is_main:
            stack.enter_context(folder.claimed(_identity(job)))
            _record_people(job, folder)
            for line in summarise(batches.people_2d.skipped if batches.people_2d else ()):
                say(line)
        context.agree(0)  # nobody reads the folder before the main process has checked it
        _same_folder(context, folder.lugan.exists())
        if needs_lugan and folder.lugan.exists():
            borrow_generator(model, folder.lugan)
        elif needs_lugan:
            _run_stage(LuganStage(*arguments), model, job, {})
            if context.is_main:
                save_model(model, folder.lugan)
        if not job.lugan_only:
            held_out = _validation_sets(model, job) if context.is_main else {}
            _run_stage(RecognizerStage(*arguments), model, job, held_out)
            if context.is_main:
                _finish(model, job, folder)
        if context.is_main:
            folder.state.unlink(missing_ok=True)
            folder.latest.unlink(missing_ok=True)
    return model.eval()


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Tiny gradients and moments otherwise slow a CPU severalfold."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _run_stage(stage: Stage, model: GaitModel, job: Job, held_out: dict[str, WalkSet]) -> None:
    folder = RunFolder(job.out)
    start = folder.restore(stage)
    _same_folder(stage.context, start)
    if not stage.context.is_main:
        for step in range(start, stage.steps):
            stage.step(step)
        return
    if start:
        say(f"Resuming {stage.name} after step {start:,}")
    count, saved = job.settings.schedule.validations, time.monotonic()
    checks = {stage.steps * number // count for number in range(1, count + 1)} if held_out else set()
    with monitor(stage, start, folder.logs) as (log_losses, log_scores):
        for done in range(start + 1, stage.steps + 1):
            log_losses(done, stage.step(done - 1))
            if done == stage.steps or time.monotonic() - saved >= job.save_every:
                folder.save(stage, done)
                if isinstance(stage, RecognizerStage):
                    save_model(model, folder.latest)
                saved = time.monotonic()
            if done in checks:
                log_scores(done, {n: validation.score(model, w).rank1.mean.value for n, w in held_out.items()})


def _validation_sets(model: GaitModel, job: Job) -> dict[str, WalkSet]:
    schedule = job.settings.schedule
    if not (schedule.held_out and schedule.validations):
        return {}
    sets, reasons = validation.scorable(model, validation.held_out_sets(job.parts))
    for reason in reasons:
        say(reason)
    return sets or {"simulated people": validation.simulated_set()}


def _finish(model: GaitModel, job: Job, folder: RunFolder) -> None:
    calibration = None
    if job.finish:
        calibration = job.finish(model)
    elif job.calibrate:
        say("Calibrating the decision thresholds")
        calibration = validation.calibrate(model, validation.held_out_sets(job.parts))
    save_model(model, folder.model, calibration)


def _identity(job: Job) -> dict[str, object]:
    """What must not change between an interruption and the resumption."""
    files = {"generator": job.generator, "start": job.start}
    digests = {name: path and hashlib.sha256(path.read_bytes()).hexdigest()[:16] for name, path in files.items()}
    return {**asdict(job.settings), "data": [part.digest for part in job.parts], **digests}


def _record_people(job: Job, folder: RunFolder) -> None:
    earlier = job.start or job.generator
    if earlier and (record := earlier.with_name(provenance.FILE_NAME)).is_file():
        shutil.copy(record, folder.path)
    provenance.record_training_walks(folder.path, *(part.walks for part in job.parts))
    folder.write_json("held-out.json", {str(part.dataset.source): part.held_out.people.tolist() for part in job.parts})


def _same_folder(context: DistributedContext, progress: int) -> None:
    if not context.agree(int(progress)):
        raise GaitError("the processes found different checkpoints: to resume, all machines must see the same --out")
