"""Finding the enrolled walks that a probe must be compared with, and what judges them."""

import logging

import numpy as np

from gait_sdk.gallery.stores.database import Index
from gait_sdk.gallery.stores.store import Store
from gait_sdk.gallery.stores.tuning import Tuning
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.matching.matcher import SAMPLE, SHORTLIST, Decision, Matcher
from gait_sdk.matching.walks import Probe
from gait_sdk.model.info import ModelInfo

RIVALS = 5  # the matcher sees this many people at least, so that a small `k` does not change its decision

log = logging.getLogger(__name__)


class Search:
    """What is worth keeping between one model's searches. Use it inside a transaction, after `update`."""

    _matcher: Matcher

    def __init__(self, store: Store, info: ModelInfo) -> None:
        self._store, self._info = store, info
        self._index: Index | None = None
        self._revision: int | None = None
        self._people = 0

    def update(self, vectors: Vectors, revision: int) -> None:
        self._vectors = vectors
        if revision == self._revision:
            return
        tuning = Tuning(self._store.db, self._info.fingerprint)
        if self._revision is None and tuning.is_only_for_other_models():
            log.warning(
                "The gallery was adapted or calibrated for another model, which does not carry over: "
                "this model's own calibration is in use. Adapt and calibrate again."
            )
        if self._index is None:
            self._index = vectors.open_index()
        walks = self._index.update() if self._index else 0
        size = min(SAMPLE, walks)
        sample = self._index.at(np.arange(size) * walks // size) if self._index and size else []
        calibration, self._people = tuning.calibration(self._info.calibration), self._store.count_people()
        self._matcher = Matcher(calibration, vectors.fetch(sample), self._people, walks, tuning.adapter())
        self._revision = revision

    def identify(self, probe: Probe, k: int, rate: float | None, looks: int) -> Decision:
        people = min(max(int(k), RIVALS), self._people)
        nearest = self._index.nearest(probe.vector, SHORTLIST, people) if self._index else []
        return self._matcher.identify(probe, self._vectors.fetch(nearest), k, rate, looks)

    def verify(self, probe: Probe, name: str, rate: float | None) -> Decision:
        own = self._vectors.fetch(self._store.walks_of(self._store.person(name)))
        return self._matcher.verify(probe, own, rate)
