import json

import numpy as np
import pytest

from gait_sdk import GaitError
from gait_sdk.matching.calibration import Calibration
from gait_sdk.matching.distances import log_distances
from gait_sdk.matching.fitting import ELSEWHERE_MARGIN, fit_model, fit_site

LOOKALIKES = np.array([-2.5])


def test_the_level_holds_other_strangers_before_one_camera_to_its_share(make_site):
    calibration = fit_model([(make_site().film(range(100), range(3)), LOOKALIKES)])
    first, second = (make_site().film(range(start, start + 300), [0]).vectors for start in (1000, 1500))
    for share in (0.01, 0.001):
        limit = calibration.within(share, 0) + ELSEWHERE_MARGIN
        assert share / 4 < np.mean(log_distances(first, second) < limit) < 2 * share


def test_the_worst_site_rules(make_site):
    easy, hard = ((make_site(spread=s).film(range(40), range(2)), 2 * np.log([s])) for s in (0.2, 0.1))
    both = fit_model([easy, hard])
    assert both.level == pytest.approx(fit_model([hard]).level, abs=0.05) and both.level < fit_model([easy]).level - 0.5
    assert both.lookalikes == hard[1][0]


def test_a_site_needs_more_people_to_be_laxer_than_to_be_stricter(make_site):
    def level(people, model):
        return fit_site(make_site().film(range(people), range(2)), LOOKALIKES, model, 0).level

    strict, lax = (Calibration(level=level, lookalikes=-2.5) for level in (-9.0, 0.0))
    assert level(5, strict) < level(5, lax) - 0.3
    assert level(40, strict) == pytest.approx(level(40, lax), abs=0.01) == level(40, Calibration())
    with pytest.raises(GaitError, match="5 people or more, not of 4"):
        level(4, lax)


def test_a_calibration_survives_json():
    for calibration in (Calibration(), Calibration(rate=0.05, level=-2.5, slope=5.0, lookalikes=-2.0)):
        assert Calibration.from_dict(json.loads(json.dumps(calibration.to_dict()))) == calibration


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "upgrade"),
        ({"other": 1}, "damaged"),
        ({"level": -2.0}, "finite level"),
        ({"level": float("inf"), "lookalikes": 0}, "finite level"),
        ({"slope": 0}, "slope"),
        ({"rate": 1}, "rate"),
    ],
)
def test_a_damaged_calibration_is_refused(change, cause):
    with pytest.raises(GaitError, match=cause):
        Calibration.from_dict(Calibration().to_dict() | change)
