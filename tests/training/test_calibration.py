import json

import pytest

from gait_sdk.matching.scoring.calibration import Calibration
from training import calibration
from training.fit.validation import simulated_set


@pytest.fixture(autouse=True)
def _small_sites(monkeypatch):
    monkeypatch.setattr(calibration, "SITES", 1)
    monkeypatch.setattr(calibration, "PEOPLE", 12)


def test_a_calibration_is_repeatable_and_small(sdk):
    stored = calibration.calibrate_model(sdk, [])
    assert stored == calibration.calibrate_model(sdk, []) and len(json.dumps(stored)) < 500
    assert 0 < Calibration.from_dict(stored).spread < 1


def test_held_out_people_who_look_alike_make_it_stricter(sdk):
    walks = simulated_set()
    twins, alone = walks.select(walks.subject == "0"), walks.select(walks.subject == "1")
    twins.subject[:] = [str(row % 5) for row in range(len(twins))]
    plain = calibration.calibrate_model(sdk, [])
    assert calibration.calibrate_model(sdk, [twins])["impostors"] < 0.8 * plain["impostors"]
    assert calibration.calibrate_model(sdk, [alone]) == plain
