"""Finding the enrolled walks that a probe must be compared with, and what judges them."""

import logging
from collections.abc import Iterator

import numpy as np

from gait_sdk.gallery.stores.database import Index
from gait_sdk.gallery.stores.store import Store
from gait_sdk.gallery.stores.tuning import Tuning
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.matching.matcher import SAMPLE, SHORTLIST, Decision, Matcher
from gait_sdk.matching.walks import Probe
from gait_sdk.model.info import ModelInfo

log = logging.getLogger(__name__)


class Search:
    """What is worth keeping between one model's searches. Use it inside a transaction, after `update`."""

    _matcher: Matcher

    def __init__(self, store: Store, info: ModelInfo) -> None:
        self._store, self._info = store, info
        self._index: Index | None = None
        self._revision: int | None = None
        self._walks = 0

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
        if self._index is None or revision < (self._revision or 0):  # an older copy was put back
            self._index = vectors.open_index()
        self._walks = self._index.update() if self._index else 0
        size = min(SAMPLE, self._walks)
        sample = self._index.at(np.arange(size) * self._walks // size) if self._index and size else []
        calibration, people = tuning.calibration(self._info.calibration), self._store.count_people()
        self._matcher = Matcher(calibration, vectors.fetch(sample), people, self._walks, tuning.adapter())
        self._revision = revision

    def identify(self, probe: Probe, k: int, rate: float | None, looks: int) -> Decision:
        nearest = self._vectors.fetch([])
        if self._index and self._walks:
            for walks in self._index.nearest(self._matcher.query(probe), self._shortlists()):
                nearest = self._vectors.fetch(walks)
                if len(set(nearest.names)) >= k:
                    break
        return self._matcher.identify(probe, nearest, k, rate, looks)

    def verify(self, probe: Probe, name: str, rate: float | None) -> Decision:
        own = self._vectors.fetch(self._store.walks_of(self._store.person(name)))
        return self._matcher.verify(probe, own, rate)

    def _shortlists(self) -> Iterator[int]:
        """Longer and longer, for when a few people's walks fill the list."""
        size = SHORTLIST
        while size < self._walks:
            yield size
            size *= 4
        yield self._walks
