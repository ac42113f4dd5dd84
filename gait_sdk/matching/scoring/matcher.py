"""Decide whether a probe is an enrolled person or a stranger."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gait_sdk.matching.scoring.body import OUTLIERS, Bodies, Population
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.cohort import Cohort
from gait_sdk.matching.scoring.impostors import Sensitivity
from gait_sdk.matching.scoring.plda import Plda, Templates
from gait_sdk.matching.scoring.threshold import threshold
from gait_sdk.matching.site.adapter import SiteAdapter
from gait_sdk.matching.site.cues import CUES
from gait_sdk.matching.site.drift import SHIFTS, DriftMonitor
from gait_sdk.matching.site.floor import Floors, Readings
from gait_sdk.matching.walks import Walks

CLEAR_LEAD = math.log(10)  # where two people pass, the first must be this much likelier
_MOST_FAVOUR = 2.0  # times the rate: what strangers get whose size fits an enrolled person's best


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
    bodies: list[Bodies]  # for each cue, where there are floors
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
        self.floors, self._populations = None, []
        if adapter and (floors := adapter.floors_for(walks, prior.body_walk)):
            self.floors, people = Floors(floors, walks, prior.body_walk), self._plda.templates.people
            cues = zip(self.floors.read(walks), CUES, prior.body_day, strict=True)
            self._populations = [Population.of(readings, people, cue.people, day) for readings, cue, day in cues]
        self.enrolled = self._enrolled(walks, self._plda.templates)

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
        by_body = self._body_ratios(probe, enrolled, scores)
        # The threshold takes the probe's body as given, so a wrong size can only move the rate among the people. A body
        # that fits them gets more of it, by a ratio that averages 1 over strangers and is capped.
        favour = min(float(np.exp(by_body).mean()), _MOST_FAVOUR)
        needed = threshold(means + by_body, spreads, min(rate * favour, (1 + rate) / 2))
        scores, names = scores + by_body, templates.people.labels
        ranked = [Candidate(names[i], float(scores[i])) for i in (-scores).argsort(kind="stable")[: max(k, 2)]]
        first, reason = ranked[0], None
        if first.score < needed:
            reason = f"no match: {self._explain(probe, enrolled)}"
        elif len(ranked) > 1 and ranked[1].score >= max(needed, first.score - CLEAR_LEAD):
            reason = "no match: two enrolled people are about equally close, or one is enrolled under both names"
        return Decision(reason is None, tuple(ranked[:k]), needed, reason)

    def _body_ratios(self, probe: Walks, enrolled: Enrolled, scores: np.ndarray) -> np.ndarray:
        ratios = np.zeros_like(scores)
        if self.floors is not None:
            readings = self.floors.read(probe)
            self._watch_cameras(probe, readings[0], enrolled, scores)
            steady = np.array([name not in self._monitor.moved for name, _ in probe.cameras])
            for bodies, reading in zip(enrolled.bodies, readings, strict=True):
                if prediction := bodies.predict(reading, steady):
                    ratios += prediction.ratios()
        return ratios

    def _watch_cameras(self, probe: Walks, sizes: Readings, enrolled: Enrolled, scores: np.ndarray) -> None:
        belief = np.append(scores - math.log(len(scores)), 0)  # half of the prior is on a stranger
        belief, walker = np.exp(belief - belief.max()), hash(enrolled.templates.people.labels[scores.argmax()])
        for camera in {name for name, _ in probe.cameras}:
            if prediction := enrolled.bodies[0].predict(sizes, np.array([name == camera for name, _ in probe.cameras])):
                self._monitor.add(
                    camera, walker, np.exp(prediction.densities(SHIFTS)) @ belief / belief.sum() + OUTLIERS
                )

    def _explain(self, probe: Walks, enrolled: Enrolled) -> str:
        for camera, estimator in probe.cameras:
            if estimator is not None and enrolled.estimators.isdisjoint((None, estimator)):
                known = " and ".join(sorted(map(str, enrolled.estimators)))
                return f"these poses are from {estimator}, and the enrolled ones from {known}: use one estimator"
            if camera in self._monitor.moved:
                return f"camera {camera!r} seems to have moved or zoomed, so body size is left out"
        return "strangers come this close too often"

    def _enrolled(self, walks: Walks, templates: Templates) -> Enrolled:
        cues = zip(self.floors.read(walks) if self.floors else [], self._populations, strict=True)
        bodies = [Bodies(readings, templates.people, population) for readings, population in cues]
        return Enrolled(templates, bodies, {estimator for _, estimator in walks.cameras})

    def _without_offsets(self, walks: Walks) -> Walks:
        if not self._offsets:
            return walks
        none = np.zeros_like(walks.vectors[0])
        offsets = np.array([none if name is None else self._offsets.get(name, none) for name, _ in walks.cameras])
        return replace(walks, vectors=walks.vectors - offsets)
