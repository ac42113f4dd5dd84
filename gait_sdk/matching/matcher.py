"""Decide whether a probe is an enrolled person or a stranger."""

import math
from dataclasses import dataclass
from functools import partial
from numbers import Integral

from gait_sdk.errors import GaitError
from gait_sdk.matching.adapter import SiteAdapter
from gait_sdk.matching.calibration import Calibration, check_rate
from gait_sdk.matching.cohort import Cohort
from gait_sdk.matching.strangers import People, head_start
from gait_sdk.matching.walks import NamedWalks, Probe

SAMPLE = 1024  # a gallery describes itself to a Matcher by at most this many walks
SHORTLIST = 256  # and passes at least this many of the walks nearest to the probe
MOST_LOOKS = 10**9
CLEAR_LEAD = 10  # where two people pass, the first must be this many times harder for a stranger to match
# Where lookalikes crowd closer than on the walks that were calibrated on, the limit falls this many times as fast.
# A large cohort shows most crowding by itself, and is left up to this much of it.
CROWDING_WEIGHT, CROWDING_LEFT_TO_COHORT = 2.0, 2.0


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float


@dataclass(frozen=True)
class Decision:
    accepted: bool
    candidates: tuple[Candidate, ...]
    threshold: float | None  # None where there is nobody to compare with
    rate: float
    reason: str | None


class Matcher:
    """Judges probes for one state of a gallery, which has this many `people` and `walks`."""

    def __init__(
        self, calibration: Calibration, sample: NamedWalks, people: int, walks: int, adapter: SiteAdapter | None = None
    ) -> None:
        self._calibration, self._people, self._walks = calibration, people, walks
        self._adapter = adapter or SiteAdapter.neutral(sample.vectors.shape[1])
        self._adapt = partial(self._adapter.apply, centred=False)
        self._cohort = Cohort(self._adapt(sample.vectors, sample.cameras), sample.names, calibration.slope)
        self._shift = self._adapter.shift + self._cohort.shift

    def identify(
        self, probe: Probe, nearest: NamedWalks, k: int = 5, rate: float | None = None, looks: int = 1
    ) -> Decision:
        """Every enrolled person, at every look, is one more chance for a stranger: they share the rate."""
        if not isinstance(looks, Integral) or not 1 <= looks <= MOST_LOOKS:
            raise GaitError(f"looks must be a whole number from 1 to {MOST_LOOKS:,}, not {looks!r}")
        return self._decide(probe, nearest, k, rate, self._people * looks, self._walks / max(self._people, 1))

    def verify(self, probe: Probe, own: NamedWalks, rate: float | None = None) -> Decision:
        return self._decide(probe, own, 1, rate, 1, len(own.names))

    def _decide(
        self, probe: Probe, walks: NamedWalks, k: int, rate: float | None, chances: int, walks_each: float
    ) -> Decision:
        rate = self._calibration.rate if rate is None else check_rate(rate)
        if not len(walks.names):
            return Decision(False, (), None, rate, "no one is enrolled")
        ranked, slope = self._rank(probe, walks, max(k, 2)), self._calibration.slope
        threshold = float(head_start(max(walks_each, 1), slope)) - self._limit(probe, rate / chances)
        first, second = ranked[0].score, ranked[1].score if len(ranked) > 1 else -math.inf
        reason = None
        if first < threshold:
            reason = "no match: strangers come this close too often"
        elif second >= threshold and first - second < math.log(CLEAR_LEAD) / slope:
            reason = "no match: two enrolled people are about equally close"
        return Decision(reason is None, ranked[:k], threshold, rate, reason)

    def _rank(self, probe: Probe, walks: NamedWalks, count: int) -> tuple[Candidate, ...]:
        people, adapt = People(walks.names), self._adapt
        distances = self._cohort.distances(
            adapt(probe.vector, probe.camera), adapt(walks.vectors, walks.cameras), people
        )
        scores = self._shift - distances
        return tuple(Candidate(people.names[i], float(scores[i])) for i in (-scores).argsort(kind="stable")[:count])

    def _limit(self, probe: Probe, share: float) -> float:
        """The log distance to one walk that this share of strangers come within."""
        calibration, trials = self._calibration, self._cohort.trials
        limit = expected = calibration.within(share, probe.lookalikes)
        if trials:
            limit = trials.revise(expected + self._shift, share, calibration.slope) - self._shift
        if calibration.lookalikes is None:
            return limit
        crowding = calibration.lookalikes - probe.lookalikes
        if trials:
            crowding -= CROWDING_LEFT_TO_COHORT * max(0, 1 - trials.doubt)
        return min(limit, expected - CROWDING_WEIGHT * crowding)
