"""How close strangers come under one model: the numbers that its file, or a gallery, stores."""

import math
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

from gait_sdk.errors import GaitError

FORMAT_VERSION = 1
DEFAULT_RATE = 0.01
LEVEL_SHARE = 0.01  # of strangers, who come within `Calibration.level` of one walk
UNCALIBRATED_MARGIN = 1.5  # without a level, a match must be this much closer than the probe's lookalikes


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Distances are ln(1 − cosine). Without arguments it stands for a model that was never calibrated."""

    rate: float = DEFAULT_RATE  # the share of strangers that may pass
    level: float | None = None
    slope: float = 4.0  # strangers get e times rarer with each 1 / slope of distance
    lookalikes: float | None = None  # their distance, on walks for which `level` holds

    def __post_init__(self) -> None:
        check_rate(self.rate)
        distances = () if self.level is None and self.lookalikes is None else (self.level, self.lookalikes)
        if not all(isinstance(n, Real) and math.isfinite(n) for n in (self.slope, *distances)) or self.slope <= 0:
            raise GaitError("a calibration needs a slope above 0, and a finite level and lookalikes or neither")

    def within(self, share: float, lookalikes: float) -> float:
        """The distance to one walk that this share of strangers come within, for a probe with these lookalikes."""
        level = lookalikes - UNCALIBRATED_MARGIN if self.level is None else self.level
        return level + math.log(share / LEVEL_SHARE) / self.slope

    def to_dict(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any] | None) -> "Calibration":
        if stored is None:
            return cls()
        try:
            fields = dict(stored)
            if (version := fields.pop("version")) > FORMAT_VERSION:
                raise GaitError(f"the calibration has format version {version}: upgrade lugan-gait to read it")
            return cls(**fields)
        except (KeyError, TypeError, ValueError) as error:
            raise GaitError(f"the calibration is damaged ({type(error).__name__}: {error}): calibrate again") from error


def check_rate(rate: Any) -> float:
    if not (isinstance(rate, Real) and 1e-12 <= float(rate) < 1):
        raise GaitError(f"rate is a share of strangers from 1e-12 to below 1, such as 0.01, not {rate!r}")
    return float(rate)
