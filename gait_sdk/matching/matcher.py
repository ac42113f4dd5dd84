"""Decide whether a probe is an enrolled person or a stranger."""

from dataclasses import dataclass

import numpy as np

from gait_sdk.matching.adapter import SiteAdapter
from gait_sdk.matching.calibration import Calibration
from gait_sdk.matching.walks import NamedWalks, Probe

SAMPLE = 1024  # a gallery describes itself to a Matcher by at most this many walks
SHORTLIST = 256  # and passes at least this many of the walks nearest to `Matcher.query`


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float


@dataclass(frozen=True)
class Decision:
    accepted: bool
    candidates: tuple[Candidate, ...]
    threshold: float
    rate: float
    reason: str | None


class Matcher:
    def __init__(
        self, calibration: Calibration, sample: NamedWalks, people: int, walks: int, adapter: SiteAdapter | None = None
    ) -> None:
        self.calibration = calibration

    def query(self, probe: Probe) -> np.ndarray:
        return probe.vector

    def identify(
        self, probe: Probe, nearest: NamedWalks, k: int = 5, rate: float | None = None, looks: int = 1
    ) -> Decision:
        best: dict[str, float] = {}
        for score, name in sorted(zip((nearest.vectors @ probe.vector).tolist(), nearest.names, strict=True))[::-1]:
            best.setdefault(name, score)
        candidates = tuple(Candidate(*item) for item in best.items())[:k]
        accepted = bool(candidates) and candidates[0].score >= 0.9
        reason = None if accepted else "no enrolled person is close enough"
        return Decision(accepted, candidates, 0.9, rate or self.calibration.rate, reason)

    def verify(self, probe: Probe, own: NamedWalks, rate: float | None = None) -> Decision:
        return self.identify(probe, own, 1, rate)
