"""Whether fine-tuning helps at a site: trial runs that leave out some walks of each person, and some people wholly."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.gallery import Gallery, Walk
from gait_sdk.matching.walks import Groups, at_most
from gait_sdk.poses.sequence import as_sequence
from training.checkpoint import load_calibration, load_model
from training.datasets import WalkSet
from training.evaluation.naming import FOLDS, MOST_ENROLLED, MOST_QUESTIONS, Naming, Tally, enrol
from training.evaluation.torch_engine import as_sdk
from training.fit.distributed import DistributedContext
from training.fit.finetune import tuned_calibration, tuned_in_memory
from training.fit.folder import RunFolder
from training.fit.monitor import say
from training.fit.run import Job

REPORT_VERSION = 2
REPORT_FILE = "before-and-after.json"
TRIALS = 3
STRANGERS_ALLOWED = 3.0  # percent: the few strangers of a trial cannot tell less from the default rate
CLEAR_GAIN = 2.0  # points

Split = tuple[WalkSet, ...]  # the walks to learn from and enrol, then those to ask about


@dataclass(frozen=True)
class Report:
    before: Naming
    after: Naming

    def write(self, out: Path) -> None:
        RunFolder(out).write_json(REPORT_FILE, {"format_version": REPORT_VERSION, **asdict(self)})

    def lines(self) -> list[str]:
        def row(title: str, figures: Naming) -> str:
            shares = (figures.rank1, figures.named, figures.misnamed, figures.strangers_named)
            return f"{title:8}" + "".join(f"{share or 0:>12.1f}" for share in shares)

        asked = f"{self.after.questions:,} other walks of enrolled people, and {self.after.strangers:,} of strangers"
        head = f"{'%':8}" + "".join(f"{title:>12}" for title in ("Rank-1", "Named", "Misnamed", "Strangers"))
        caveat = "Walks from the day of enrolment are named more often than later ones."
        return [
            f"Tried on {asked}:",
            head,
            row("Before", self.before),
            row("After", self.after),
            caveat,
            self.verdict(),
        ]

    def verdict(self) -> str:
        gain = (self.after.named or 0) - (self.before.named or 0)
        change = f"Walks named changed by {gain:+.1f} points"
        if (self.after.strangers_named or 0) > max(self.before.strangers_named or 0, STRANGERS_ALLOWED):
            return f"{change}, but more strangers were named: keep the model that you had."
        return f"{change}: {'use the new model' if gain >= CLEAR_GAIN else 'keep the model that you had'}."


def run_trials(job: Job, context: DistributedContext) -> Report:
    """In this process alone. The job's own model learns from every walk, so nothing is left to judge that one on."""
    [part] = job.parts
    return compare(job, list(trial_splits(part.walks, part.dataset.test)), replace(context, rank=0, world_size=1))


def compare(job: Job, splits: Sequence[Split], context: DistributedContext) -> Report:
    """Galleries under the job's starting model, and under one that is tuned as the job says on each split."""
    assert job.start is not None
    before, after, calibration = Tally(), Tally(), load_calibration(job.start)
    untuned = as_sdk(load_model(job.start).to(context.device), calibration=calibration)
    for number, (enrolled, *asked) in enumerate(splits, 1):
        say(f"Trial {number} of {len(splits)}")
        model = tuned_in_memory(job.start, job.settings, replace(job.parts[0], walks=enrolled), context)
        questions = [[walk] for walks in asked for walk in _as_walks(walks, MOST_QUESTIONS)]
        for tally, sdk in ((before, untuned), (after, as_sdk(model, calibration=tuned_calibration(calibration)))):
            with (
                tempfile.TemporaryDirectory() as folder,
                Gallery(Path(folder, "trial.db"), sdk, create=True) as gallery,
            ):
                if enrol(gallery, _as_walks(enrolled), adapt=True):
                    tally.ask(gallery, questions)
    return Report(before.figures(), after.figures())


def trial_splits(walks: WalkSet, test: WalkSet) -> Iterator[Split]:
    """The test people, or else a fifth of all, are strangers."""
    people = Groups(walks.subject.tolist())
    turn, turns = np.zeros((2, len(walks)), int)
    for person, rows in enumerate(people.rows()):
        recordings = Groups(walks.condition[rows].tolist())  # kept whole, where a person has several
        place = recordings.of_row if len(recordings) > 1 else np.arange(len(rows))
        turn[rows], turns[rows] = place + person, min(place.max() + 1, TRIALS)
    if (turns == 1).all():
        raise InputError("fine-tuning needs two usable walks or more of a person: one to learn from, and one to try")
    fold = np.random.default_rng(0).permutation(len(people))[people.of_row] % FOLDS
    for trial in range(TRIALS):
        stranger = (fold == trial) & (not len(test))
        asked = stranger | (turns > 1) & ((turn + trial) % turns == 0)
        learned = np.flatnonzero(~asked)[np.argsort(people.of_row[~asked], kind="stable")][:MOST_ENROLLED]
        known = walks.select(asked & np.isin(walks.subject, walks.subject[learned]))
        strangers = test if len(test) else walks.select(stranger)
        yield walks.select(learned), known, strangers


def _as_walks(walks: WalkSet, most: int = MOST_ENROLLED) -> list[Walk]:
    rows = at_most(np.arange(len(walks)), most)
    return [Walk(str(walks.subject[row]), as_sequence(walks[row]), str(walks.view[row]) or None) for row in rows]
