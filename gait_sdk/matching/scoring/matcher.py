"""Decide whether a probe is an enrolled person or a stranger."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.cohort import Cohort
from gait_sdk.matching.scoring.impostors import Sensitivity
from gait_sdk.matching.scoring.plda import Plda, Templates
from gait_sdk.matching.scoring.size import OUTLIERS, Population, SizeComparison, compare_sizes
from gait_sdk.matching.scoring.threshold import threshold
from gait_sdk.matching.site.adapter import SiteAdapter
from gait_sdk.matching.site.drift import SHIFTS, DriftMonitor
from gait_sdk.matching.site.floor import Floors, Sizes
from gait_sdk.matching.walks import Walks

CLEAR_LEAD = math.log(10)  # where two people pass, the first must be this much likelier


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float  # the natural logarithm of the likelihood ratio: this person, against a stranger


@dataclass(frozen=True)
class Decision:
    accepted: bool
    candidates: tuple[Candidate, ...]
    threshold: float | None  # None where there is nobody to compare with
    reason: str | None


class Enrolled(NamedTuple):
    """Some people's walks, as a `Matcher` compares them."""

    templates: Templates
    sizes: Sizes | None
    estimators: set[str | None]


class Matcher:
    """Fitted to a gallery's named walks, or a sample of them."""

    def __init__(
        self,
        walks: Walks,
        prior: Calibration,
        sensitivity: Sensitivity,
        adapter: SiteAdapter | None = None,
        monitor: DriftMonitor | None = None,
    ) -> None:
        self._offsets, self._monitor = adapter.offsets if adapter else {}, monitor or DriftMonitor()
        walks = self._without_offsets(walks)
        cohort = Cohort(walks, prior, sensitivity)
        self.model, self.twins = cohort.model, cohort.twins
        self._plda = Plda(walks, prior, sensitivity)
        self.floors = Floors(adapter.floors, walks, prior.size_walk) if adapter and adapter.floors else None
        self.enrolled = self._enrolled(walks, self._plda.templates)
        if sizes := self.enrolled.sizes:
            people = self._plda.templates.people
            sums, weights = people.sum(sizes.precision * sizes.value), people.sum(sizes.precision)
            self._population = Population.of(sums[weights > 0] / weights[weights > 0])

    def prepare(self, walks: Walks) -> Enrolled:
        """For people outside the sample."""
        walks = self._without_offsets(walks)
        return self._enrolled(walks, Templates(walks, self._plda.whitening))

    def query(self, probe: Walks) -> np.ndarray:
        """[D]: its inner products with raw embeddings find the people worth scoring."""
        return self._plda.whitening.query(self._without_offsets(probe))

    def identify(self, probe: Walks, k: int, rate: float, enrolled: Enrolled | None = None) -> Decision:
        """`probe` holds one person's walks. A stranger gets any of the names of `enrolled` with a chance of `rate`."""
        enrolled = enrolled or self.enrolled
        templates, shares = enrolled.templates, enrolled.templates.shares(probe)
        compared = self._plda.compare(self._without_offsets(probe), templates, shares, self.model)
        scores, means, spreads = compared.ratios(self.model.slope)
        # The threshold takes the probe's size as given. So size shares the rate out among the people, and a wrong size
        # cannot raise it.
        by_size = self._size_ratios(probe, enrolled, shares, scores)
        scores, names = scores + by_size, templates.people.labels
        needed = threshold(means + by_size, spreads, rate)
        ranked = [Candidate(names[i], float(scores[i])) for i in (-scores).argsort(kind="stable")[: max(k, 2)]]
        first, reason = ranked[0], None
        if first.score < needed:
            reason = f"no match: {self._explain(probe, enrolled)}"
        elif len(ranked) > 1 and ranked[1].score >= max(needed, first.score - CLEAR_LEAD):
            reason = "no match: two enrolled people are about equally close, or one is enrolled under both names"
        return Decision(reason is None, tuple(ranked[:k]), needed, reason)

    def _size_ratios(self, probe: Walks, enrolled: Enrolled, shares: np.ndarray, scores: np.ndarray) -> np.ndarray:
        if self.floors is None or (known := enrolled.sizes) is None:
            return np.zeros_like(scores)
        people, sizes = enrolled.templates.people, self.floors.sizes(probe)

        def compare(rows: np.ndarray) -> SizeComparison | None:
            chosen = sizes._replace(precision=sizes.precision * rows)
            return compare_sizes(chosen, known, people, shares, self._population, self.model.size_day)

        # Before it sees the size, half of the belief is on a stranger.
        belief, walker = np.append(scores - math.log(len(scores)), 0), hash(people.labels[scores.argmax()])
        belief, cameras = np.exp(belief - belief.max()), self.floors.index.find(probe.cameras)
        compared = None
        for camera in set(cameras.tolist()):
            if (compared := compare(cameras == camera)) is not None:
                likelihoods = np.exp(compared.densities(np.vstack([0, SHIFTS]))) @ belief / belief.sum() + OUTLIERS
                self._monitor.add(self.floors.cameras[camera][0], walker, np.log(likelihoods[1:] / likelihoods[0]))
        steady = np.array([name not in self._monitor.moved for name, _ in probe.cameras])
        if len(probe) > 1 or not steady.all():
            compared = compare(steady)
        return np.zeros_like(scores) if compared is None else compared.ratios()

    def _explain(self, probe: Walks, enrolled: Enrolled) -> str:
        for camera, estimator in probe.cameras:
            if estimator is not None and enrolled.estimators.isdisjoint((None, estimator)):
                known = " and ".join(sorted(map(str, enrolled.estimators)))
                return f"these poses are from {estimator}, and the enrolled ones from {known}: use one estimator"
            if camera in self._monitor.moved:
                return f"camera {camera!r} seems to have moved or zoomed, so body size is left out"
        return "strangers come this close too often"

    def _enrolled(self, walks: Walks, templates: Templates) -> Enrolled:
        sizes = self.floors.sizes(walks) if self.floors else None
        return Enrolled(templates, sizes, {estimator for _, estimator in walks.cameras})

    def _without_offsets(self, walks: Walks) -> Walks:
        if not self._offsets:
            return walks
        none = np.zeros_like(walks.vectors[0])
        offsets = np.array([none if name is None else self._offsets.get(name, none) for name, _ in walks.cameras])
        return replace(walks, vectors=walks.vectors - offsets)
