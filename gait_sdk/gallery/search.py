"""Finding the enrolled walks that a probe must be compared with, and what judges them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gait_sdk.gallery.stores.database import Index
from gait_sdk.gallery.stores.store import Store
from gait_sdk.gallery.stores.tuning import Tuning
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.logs import get_logger
from gait_sdk.matching.scoring.impostors import MOST_WALKS, measure_sensitivity
from gait_sdk.matching.scoring.matcher import Decision, Enrolled, Matcher
from gait_sdk.matching.site.drift import DriftMonitor
from gait_sdk.matching.walks import Walks, at_most
from gait_sdk.sdk import GaitSDK

SAMPLE = 1024  # the scoring model is fitted to this many walks. A larger gallery scores a shortlist
SHORTLIST = 16  # people at least, so that a small `k` does not change the decision
WALKS_EACH = 64  # of one person: more add time and nothing else

_NOBODY = Decision(False, (), None, "no one is enrolled")
_NO_WALKS = Decision(False, (), None, "this model can use none of the person's walks: enrol them again")

log = get_logger(__name__)


class Search:
    """What is worth keeping between one model's searches. Use it inside a transaction, after `update`."""

    def __init__(self, store: Store, sdk: GaitSDK) -> None:
        self._store, self._sdk = store, sdk
        self._index: Index | None = None
        self._revision: int | None = None
        self._fitted_to: tuple[object, ...] = (None,)
        self._said: set[object] = set()
        self.matcher: Matcher | None = None
        self.monitor = DriftMonitor()

    def update(self, vectors: Vectors, revision: int) -> None:
        self._vectors = vectors
        if revision == self._revision:
            return
        tuning, self._people = Tuning(self._store.db, self._sdk.fingerprint), self._store.count_people()
        prior = tuning.calibration(self._sdk.info.calibration)
        by_person, sample = self._walks_of(self._store.some_people(SAMPLE)), list[int]()
        while by_person and len(sample) < SAMPLE:
            sample += by_person.pop()
        self._whole = not by_person and self._people <= SAMPLE
        if not self._whole:
            self._index = self._index or vectors.open_index()
            if self._index:
                self._index.update()
        numbers, walks = vectors.fetch(sample)
        if tuning.stored_adapter != self._fitted_to[0]:
            self.monitor = DriftMonitor()
        fitted_to = (tuning.stored_adapter, prior, numbers, walks.names)
        if fitted_to != self._fitted_to:
            self.matcher = None
            if numbers:
                few = self._store.read_numbered(at_most(np.array(numbers), MOST_WALKS).tolist())
                sensitivity = measure_sensitivity(self._sdk, [walk.sequence for walk in few])
                self.matcher = Matcher(walks, prior, sensitivity, tuning.adapter(), self.monitor)
                for twins in self.matcher.twins:
                    self._say_once("%r and %r walk like one person. If they are, remove one of the names.", *twins)
        self.rate, self._fitted_to, self._revision = prior.rate, fitted_to, revision

    def identify(self, probe: Walks, k: int, rate: float) -> Decision:
        if self.matcher is None:
            return _NOBODY
        enrolled = None
        if self._index and not self._whole:
            people = min(max(k, SHORTLIST), self._people)
            nearest = self._index.nearest(self.matcher.query(probe), people, people)
            if (enrolled := self._prepare(self.matcher, self._store.owners(nearest))) is None:
                return _NOBODY
            rate *= len(enrolled.templates.people) / self._people  # the others have their share of it too
        return self._noting_moves(self.matcher.identify(probe, k, rate, enrolled))

    def verify(self, probe: Walks, name: str, rate: float) -> Decision:
        person = self._store.person(name)
        if self.matcher is None or (enrolled := self._prepare(self.matcher, [person])) is None:
            return _NO_WALKS
        return self._noting_moves(self.matcher.identify(probe, 1, rate, enrolled))

    def _prepare(self, matcher: Matcher, people: Sequence[int]) -> Enrolled | None:
        _, walks = self._vectors.fetch([walk for own in self._walks_of(people) for walk in own])
        return matcher.prepare(walks) if len(walks) else None

    def _walks_of(self, people: Sequence[int]) -> list[list[int]]:
        walks = defaultdict(list)
        for person, walk in self._store.walk_numbers(people):
            walks[person].append(walk)
        return [at_most(np.array(walks[person]), WALKS_EACH).tolist() for person in people]

    def _noting_moves(self, decision: Decision) -> Decision:
        for camera in self.monitor.moved:
            self._say_once(
                "Camera %r seems to have moved or zoomed, so body size is left out there."
                " Put it back, or give it a new name and adapt again.",
                camera,
            )
        return decision

    def _say_once(self, message: str, *values: object) -> None:
        if (key := hash((message, *values))) not in self._said:
            self._said.add(key)
            log.warning(message, *values)
