"""What a user gets from a gallery at its default settings: names, wrong names, and named strangers."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.gallery import Gallery, Identification, Walk
from gait_sdk.matching.walks import Groups, at_most
from gait_sdk.poses.sequence import as_sequence
from gait_sdk.sdk import GaitSDK
from training.datasets import WalkSet
from training.datasets.dataset import Protocol

FOLDS = 5
MOST_PEOPLE, MOST_SPLITS, MOST_ENROLLED, MOST_QUESTIONS = 100, 6, 1000, 500

SETTINGS = {
    "elsewhere": "Enrolled at one other camera",
    "site": "Enrolled and adapted at the site",
    "visit": "The same, asked once a visit",
}


@dataclass(frozen=True)
class Naming:
    """In percent; None where nothing was asked. A walk that the quality gate refuses counts as not named."""

    rank1: float | None
    named: float | None
    misnamed: float | None
    strangers_named: float | None
    cllr: float | None  # of the scores as log-likelihood ratios: 0 is perfect, and 1 says nothing
    questions: int
    strangers: int


class Tally:
    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._scores: dict[bool, list[float]] = {True: [], False: []}

    def ask(self, gallery: Gallery, questions: Sequence[Sequence[Walk]]) -> None:
        """Each question is about some walks of one person."""
        names = set(gallery.names())
        for walks in questions:
            person, result = walks[0].name, Identification(None)
            with suppress(InputError):
                result = gallery.identify(
                    [each.sequence for each in walks], 100, camera=[each.camera for each in walks]
                )
            if person in names:
                first = result.candidates[0].name if result.candidates else None
                self._counts.update(known=1, first=first == person, right=result.name == person)
                self._counts.update(wrong=result.name not in (None, person))
            else:
                self._counts.update(strangers=1, let_in=bool(result))
            for candidate in result.candidates:
                self._scores[candidate.name == person].append(candidate.score)

    def figures(self) -> Naming:
        def share(part: str, whole: str) -> float | None:
            return 100 * self._counts[part] / self._counts[whole] if self._counts[whole] else None

        cllr = None
        if all(self._scores.values()):
            costs = (
                np.logaddexp(0, np.negative(self._scores[True])).mean() + np.logaddexp(0, self._scores[False]).mean()
            )
            cllr = float(costs) / (2 * math.log(2))
        first, right, wrong = (share(part, "known") for part in ("first", "right", "wrong"))
        asked = self._counts["known"], self._counts["strangers"]
        return Naming(first, right, wrong, share("let_in", "strangers"), cllr, *asked)


def measure_naming(
    sdk: GaitSDK, walks: WalkSet, protocol: Protocol, status: Callable[[str], None]
) -> dict[str, Naming]:
    """For each of `SETTINGS` that the set allows. A fifth of the people at a time are strangers."""
    random, tallies = np.random.default_rng(0), {setting: Tally() for setting in SETTINGS}
    people = random.permutation(walks.people)[:MOST_PEOPLE]
    walks = walks.select(np.isin(walks.subject, people))
    by_role = splits_by_role(walks, protocol)
    visits = walks.condition if by_role else walks.view

    def walk(row: int) -> Walk:
        return Walk(str(walks.subject[row]), as_sequence(walks[row]), str(walks.view[row]) or None)

    for fold, strangers in enumerate(np.array_split(people, FOLDS), 1):
        status(f"Naming, with strangers {fold} of {FOLDS}")
        for at_site, enrolled, asked in splits(walks, by_role):
            rows = at_most(np.flatnonzero(enrolled & ~np.isin(walks.subject, strangers)), MOST_ENROLLED)
            asked = np.flatnonzero(asked & np.isin(walks.subject, [*strangers, *walks.subject[rows]]))
            with (
                tempfile.TemporaryDirectory() as folder,
                Gallery(Path(folder, "people.db"), sdk, create=True) as gallery,
            ):
                if not (enrol(gallery, [walk(row) for row in rows], adapt=at_site) and len(asked)):
                    continue
                single = [[walk(row)] for row in at_most(random.permutation(asked), MOST_QUESTIONS)]
                tallies["site" if at_site else "elsewhere"].ask(gallery, single)
                if at_site:
                    together = Groups(zip(walks.subject[asked], visits[asked], strict=True)).rows()[:MOST_QUESTIONS]
                    tallies["visit"].ask(gallery, [[walk(row) for row in at_most(asked[own], 64)] for own in together])
    figures = {setting: tally.figures() for setting, tally in tallies.items()}
    return {setting: each for setting, each in figures.items() if each.questions}


def enrol(gallery: Gallery, walks: Sequence[Walk], adapt: bool) -> bool:
    """Those that the gallery takes. Returns whether there were any."""
    try:
        gallery.enroll_many(walks)
    except InputError:
        for walk in walks:
            with suppress(InputError):
                gallery.enroll_many([walk])
    if (filled := bool(gallery.names())) and adapt:
        gallery.adapt()
    return filled


def splits_by_role(walks: WalkSet, protocol: Protocol) -> bool:
    """In a set that names its gallery but no conditions, a view may be one recording: enrolled or asked, not both."""
    return bool(not protocol.fixed_roles or walks.condition.astype(bool).any() or len(set(walks.view)) == 1)


def splits(walks: WalkSet, by_role: bool) -> Iterator[tuple[bool, np.ndarray, np.ndarray]]:
    """Whether a gallery stands for a whole site, which walks it holds, and which it is asked about."""
    views = np.unique(walks.view)
    first, later = (walks.in_gallery, walks.is_probe & ~walks.in_gallery) if by_role else (True, True)
    if by_role:
        yield True, np.asarray(first), np.asarray(later)
    for view in views[:MOST_SPLITS] if len(views) > 1 else ():
        here = walks.view == view
        yield False, first & here, later & ~here
        if not by_role:
            yield True, ~here, here
