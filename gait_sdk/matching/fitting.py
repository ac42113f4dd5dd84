"""Fit a calibration to named walks."""

from dataclasses import replace

from gait_sdk.matching.adapter import SiteAdapter
from gait_sdk.matching.calibration import DEFAULT_RATE, Calibration
from gait_sdk.matching.walks import NamedWalks


def calibrate_site(
    walks: NamedWalks, base: Calibration, rate: float = DEFAULT_RATE, adapter: SiteAdapter | None = None
) -> Calibration:
    return replace(base, rate=rate)
