"""The scoring model's prior: the numbers that a model's file, or a gallery, stores."""

import math
from dataclasses import asdict, astuple, dataclass
from numbers import Real
from typing import Any

from gait_sdk.errors import GaitError, InputError

FORMAT_VERSION = 2
DEFAULT_RATE = 0.01


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """The defaults stand for a model that was never calibrated. They were fitted to the network of version 0.1."""

    rate: float = DEFAULT_RATE  # the share of strangers that may pass
    # Variances, as shares of that of a centred and whitened walk. The rest of 1, beside day and walk, is the person's.
    day: float = 0.09
    walk: float = 0.53
    camera: float = 0.07
    # Strangers' scores, in Fisher's z of the cosine.
    spread: float = 0.3  # in a gallery that has nothing to whiten by
    spread_alone: float = 0.25  # in a gallery too small to centre
    # Strangers' squared distance over that of synthetic impostors. Real walkers showed 4.7, and sites differ.
    impostors: float = 3.0
    gain: float = 0.9  # of an enrolled person's correlation, over what the variances predict
    slope: float = 1.0  # what makes the log-likelihood ratio well calibrated
    cohort: float = 1.0  # how far a gallery's own people may move these, from 0 to 1
    optimism: float = 1.0  # strangers' spread over that of a gallery's own people, if the model was fine-tuned on those
    # The spreads of body size and of the walk ratio, as shares.
    body_day: tuple[float, float] = (0.009, 0.11)
    body_walk: tuple[float, float] = (0.008, 0.22)

    def __post_init__(self) -> None:
        check_rate(self.rate)
        *plain, day, walk = astuple(self)
        numbers = all(isinstance(number, Real) and 0 <= float(number) < math.inf for number in (*plain, *day, *walk))
        numbers &= len(day) == len(walk) == 2
        scales = (self.person, self.walk, self.spread, self.spread_alone, self.impostors, self.gain, self.slope, *walk)
        if not numbers or min(*scales, self.optimism) <= 0:
            raise InputError("a calibration needs finite spreads above 0, and a day and walk that add up to under 1")

    @property
    def person(self) -> float:
        return 1 - self.day - self.walk

    def to_dict(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any] | None) -> "Calibration":
        if stored is None:
            return cls()
        try:
            fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in dict(stored).items()}
            if (version := fields.pop("version")) > FORMAT_VERSION:
                raise GaitError(f"the calibration has format version {version}: upgrade lugan-gait to read it")
            return cls(**fields) if version > 1 else _from_version_1(**fields)
        except (KeyError, TypeError, ValueError, OverflowError, InputError) as error:
            raise GaitError(f"the calibration is damaged ({type(error).__name__}: {error}): calibrate again") from error


def _from_version_1(rate: float, level: float | None, slope: float, lookalikes: float | None) -> Calibration:
    """It held the ln distance that 1% of strangers came within, and that of synthetic impostors."""
    if level is None or lookalikes is None:
        return Calibration(rate=rate)
    usual = Calibration()
    measured = math.exp(level - lookalikes + 2 * 2.33 * usual.spread_alone)  # z is −½ ln distance, plus a constant
    return Calibration(rate=rate, impostors=min(measured, usual.impostors))


def check_rate(rate: Any) -> float:
    if not (isinstance(rate, Real) and 1e-12 <= float(rate) < 1):
        raise InputError(f"rate is a share of strangers from 1e-12 to below 1, such as 0.01, not {rate!r}")
    return float(rate)
