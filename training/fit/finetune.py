"""Fine-tuning: a trained model learns a user's own people, and is scored before and after on others."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from gait_sdk.errors import GaitError
from training.checkpoint import load_model
from training.datasets import Dataset, WalkSet
from training.evaluation.bootstrap import RESAMPLES, Estimate
from training.fit import validation
from training.fit.data import FEWEST_PEOPLE, Part, split
from training.fit.folder import RunFolder
from training.fit.run import Job
from training.fit.schedule import FINETUNE
from training.fit.settings import Choices, Settings
from training.models import GaitModel

REPORT_VERSION = 1
REPORT_FILE = "before-and-after.json"
HELD_OUT, SIMULATED = "held out", "simulated"


@dataclass(frozen=True)
class Scores:
    """In percent."""

    people: int
    rank1: Estimate
    mean_average_precision: Estimate
    equal_error_rate: Estimate | None


def plan(dataset: Dataset, start: Path, choices: Choices, out: Path) -> Job:
    """The set's own test people are the held-out ones, if it has any."""
    [part] = split([dataset], 0 if len(dataset.test) else FINETUNE.held_out)
    if len(dataset.test):
        part = replace(part, held_out=dataset.test)
    if len(part.held_out.people) < FEWEST_PEOPLE:
        raise GaitError(
            f"{dataset.source} has too few people: fine-tuning needs {FEWEST_PEOPLE} to learn from and "
            f"{FEWEST_PEOPLE} to check on, and many more to be of use. `gait adapt` needs no names"
        )
    return Job(Settings(load_model(start).config, choices.schedule(FINETUNE), choices.seed), [part], out, start=start)


def scores(model: GaitModel, part: Part) -> dict[str, Scores]:
    """Simulated people show what the model forgets about everyone else."""
    try:
        held_out = _score(model, validation.first_people(part.held_out))
    except GaitError as error:
        raise GaitError(
            f"the held-out people cannot be scored; each needs two usable walks or more: {error}"
        ) from error
    return {HELD_OUT: held_out, SIMULATED: _score(model, validation.simulated_set())}


def report(before: dict[str, Scores], after: dict[str, Scores], out: Path) -> list[str]:
    """Writes the figures to the run folder, and gives them as lines."""
    stages = {"before": before, "after": after}
    figures = {stage: {name: asdict(row) for name, row in rows.items()} for stage, rows in stages.items()}
    RunFolder(out).write_json(REPORT_FILE, {"format_version": REPORT_VERSION, **figures})
    table: list[tuple[str, ...]] = [("People", "", "Rank-1, % (95% interval)", "mAP", "EER")]
    for name in before:
        for stage, rows in stages.items():
            row = rows[name]
            cells = (row.rank1, row.mean_average_precision, row.equal_error_rate or "-")
            table.append((f"{row.people} {name}", stage, *map(str, cells)))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    return [*lines, "", verdict(before[HELD_OUT].rank1, after[HELD_OUT].rank1)]


def verdict(before: Estimate, after: Estimate) -> str:
    change = f"Held-out rank-1 changed by {after.value - before.value:+.1f} points"
    if after.value > before.high:
        return f"{change}: use the new model."
    if after.value < before.value:
        return f"{change}: keep the model that you had."
    return f"{change}, which so few people cannot tell from chance."


def _score(model: GaitModel, walks: WalkSet) -> Scores:
    figures = validation.score(model, walks, RESAMPLES)
    errors = figures.verification
    return Scores(figures.people, figures.rank1.mean, figures.mean_average_precision, errors.eer if errors else None)
