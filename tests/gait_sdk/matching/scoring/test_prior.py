import json

import pytest

from gait_sdk import GaitError
from gait_sdk.matching.scoring.calibration import Calibration


def test_a_calibration_survives_json():
    calibration = Calibration(rate=0.002, body_day=(0.02, 0.2))
    assert Calibration.from_dict(json.loads(json.dumps(calibration.to_dict()))) == calibration


def test_version_1_keeps_its_rate_and_its_strictness():
    def load(level):
        return Calibration.from_dict(
            {"version": 1, "rate": 0.05, "level": level, "slope": 6, "lookalikes": level and -3}
        )

    assert load(None) == load(-2) == Calibration(rate=0.05)
    assert load(-4).impostors < load(-3.5).impostors < Calibration().impostors


@pytest.mark.parametrize(
    "change", [{"spread": float("nan")}, {"walk": 1.0}, {"rate": 2}, {"body_day": [1]}, {"body_walk": 3}, {"other": 1}]
)
def test_a_damaged_one_is_refused(change):
    with pytest.raises(GaitError, match="damaged"):
        Calibration.from_dict(Calibration().to_dict() | change)


def test_a_newer_one_asks_for_an_upgrade():
    with pytest.raises(GaitError, match="upgrade"):
        Calibration.from_dict({"version": 3})
