from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError, SiteAdapter
from gait_sdk.matching.calibration import Calibration
from gait_sdk.matching.fitting import fit_model
from gait_sdk.matching.matcher import Matcher
from gait_sdk.matching.walks import NamedWalks, Probe

LOOKALIKES = -2.5  # on a site with the usual spread
STRANGERS = range(1000, 1100)


@pytest.fixture(scope="module")
def calibration(make_site):
    return fit_model([(make_site(seed).film(range(60), range(3), 2), np.array([LOOKALIKES])) for seed in (100, 101)])


def matcher_for(calibration, enrolled, adapter=None):
    return Matcher(calibration, enrolled, len(set(enrolled.names)), len(enrolled.names), adapter)


def probes(walks, lookalikes=LOOKALIKES):
    return [Probe(vector, lookalikes, camera) for vector, camera in zip(walks.vectors, walks.cameras, strict=True)]


def named(matcher, enrolled, walks, lookalikes=LOOKALIKES, **options):
    """The shares of `walks` that get any name, and their own."""
    decisions = [matcher.identify(probe, enrolled, **options) for probe in probes(walks, lookalikes)]
    names = [decision.candidates[0].name if decision.accepted else None for decision in decisions]
    return np.mean([name is not None for name in names]), np.mean(np.array(names) == np.array(walks.names))


@pytest.mark.parametrize("people", [1, 2, 5, 20, 100])
@pytest.mark.parametrize(("cameras", "takes"), [([0], 1), ([0, 1, 2], 3)], ids=["one walk", "many walks"])
def test_strangers_before_the_enrolling_camera_stay_unknown(calibration, make_site, people, cameras, takes):
    shares = []
    for site in map(make_site, range(4)):
        enrolled = site.film(range(people), cameras, takes)
        matcher, own = matcher_for(calibration, enrolled), site.film(np.arange(20) % people, [0])
        shares.append([named(matcher, enrolled, site.film(STRANGERS, [0]))[0], named(matcher, enrolled, own)[1]])
    strangers, right = np.mean(shares, 0)
    assert strangers <= 0.03 and right > 0.4


@pytest.mark.parametrize("people", [1, 3, 30])
@pytest.mark.parametrize("calibrated", [True, False])
def test_walks_that_all_look_alike_are_not_named(calibration, make_site, people, calibrated):
    site = make_site(spread=0.02)
    enrolled = site.film(range(people), [0], 2)
    matcher = matcher_for(calibration if calibrated else Calibration(), enrolled)
    assert named(matcher, enrolled, site.film(STRANGERS, [0]), LOOKALIKES + np.log(0.01))[0] <= 0.02


def test_one_odd_camera_is_noticed_among_ordinary_ones(calibration, make_site):
    odd = make_site(1, spread=0.02)
    enrolled = odd.join(make_site().film(range(30), [0], 2), odd.film([30], [1], 2))
    matcher = matcher_for(calibration, enrolled)
    assert named(matcher, enrolled, odd.film(STRANGERS, [1]))[0] > 0.9  # if lookalikes did not tell
    assert named(matcher, enrolled, odd.film(STRANGERS, [1]), LOOKALIKES + np.log(0.01))[0] <= 0.02


def test_a_gallerys_own_people_correct_a_calibration_either_way(calibration, make_site):
    site = make_site()
    enrolled = site.film(range(40), [0], 2)
    for error in (-1, 2):
        matcher = matcher_for(replace(calibration, level=calibration.level + error), enrolled)
        assert named(matcher, enrolled, site.film(STRANGERS, [0], 3))[0] <= 0.02
        assert named(matcher, enrolled, site.film(range(40), [0]))[1] > 0.7


def test_a_sample_stands_for_a_larger_gallery(calibration, make_site):
    site = make_site()
    enrolled, sample = site.film(range(900), [0]), site.film(range(60), [0])
    assert named(Matcher(calibration, sample, 900, 900), enrolled, site.film(STRANGERS, [0], 2))[0] <= 0.02


@pytest.mark.parametrize("people", [1, 20])
def test_an_adapter_names_more_across_cameras_and_no_more_strangers(calibration, make_site, people):
    site = make_site()
    unnamed, enrolled = site.film(range(500, 560), range(3)), site.film(range(people), [0], 2)
    adapted = matcher_for(calibration, enrolled, SiteAdapter.fit(unnamed.vectors, unnamed.cameras))
    own = site.film(np.arange(20) % people, [1, 2])
    assert named(adapted, enrolled, own)[1] > named(matcher_for(calibration, enrolled), enrolled, own)[1] + 0.2
    assert named(adapted, enrolled, site.film(STRANGERS, range(3)))[0] <= 0.02


@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_verify_lets_through_about_its_rate(calibration, make_site, rate):
    site = make_site()
    enrolled = site.film(range(50), [0], 2)
    matcher, accepted = matcher_for(calibration, enrolled), []
    for number, probe in enumerate(probes(site.film(range(1000, 2000), [0]))):
        rows = slice(number % 50 * 2, number % 50 * 2 + 2)
        own = NamedWalks(enrolled.vectors[rows], enrolled.names[rows], enrolled.cameras[rows])
        accepted.append(matcher.verify(probe, own, rate).accepted)
    assert rate / 4 < np.mean(accepted) < 1.6 * rate


def test_two_people_who_are_equally_close_get_no_name(calibration, make_site):
    walk = make_site().film([0], [0])
    twins = NamedWalks(walk.vectors[[0, 0]], ["Ana", "Ben"], ["0", "0"])
    decision = Matcher(calibration, walk, 2, 2).identify(probes(walk)[0], twins, k=1)
    assert not decision.accepted and "equally close" in decision.reason and len(decision.candidates) == 1


@given(people=st.integers(1, 12), takes=st.integers(1, 3), rate=st.floats(1e-9, 0.9), looks=st.integers(1, 99))
def test_a_lower_rate_or_more_looks_never_lower_the_threshold(calibration, make_site, people, takes, rate, looks):
    site = make_site(people)
    enrolled, probe = site.film(range(people), [0, 1], takes), probes(site.film([0], [0]))[0]
    matcher = matcher_for(calibration, enrolled)
    plain, strict = matcher.identify(probe, enrolled, 20, rate), matcher.identify(probe, enrolled, 20, rate / 2, looks)
    scores = [candidate.score for candidate in plain.candidates]
    assert np.isfinite([plain.threshold, *scores]).all() and strict.threshold >= plain.threshold
    assert strict.candidates == plain.candidates and scores == sorted(scores, reverse=True) and len(scores) == people


def test_bad_settings_are_refused(calibration, make_site):
    walk = make_site().film([0], [0])
    for name, values in {"rate": [0, 1, -1, np.nan, "1%"], "looks": [0, 1.5, None]}.items():
        for value in values:
            with pytest.raises(GaitError, match=name):
                matcher_for(calibration, walk).identify(probes(walk)[0], walk, **{name: value})
