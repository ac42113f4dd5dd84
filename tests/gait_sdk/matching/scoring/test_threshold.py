import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk.matching.scoring.threshold import threshold


@pytest.mark.parametrize(("people", "rate"), [(1, 0.01), (2, 0.02), (8, 0.05), (20, 0.1)])
def test_strangers_pass_at_the_rate(people, rate):
    rng = np.random.default_rng(people)
    spreads = rng.uniform(1, 3, people)
    means = rng.normal(0, 0.5, people) - spreads**2 / 2
    best = (means + spreads * rng.normal(size=(100_000, people))).max(1)
    assert (best > threshold(means, spreads, rate)).mean() == pytest.approx(rate, rel=0.15)


def test_the_far_tail_is_taken_to_be_wider_than_normal():
    assert threshold(np.zeros(1), np.ones(1), 3.2e-5) > 4.4


@given(seed=st.integers(0, 10**6), people=st.integers(1, 30), power=st.floats(-21, -0.01))
def test_a_lower_rate_never_lowers_it_and_it_is_never_against_the_evidence(seed, people, power):
    rng = np.random.default_rng(seed)
    means, spreads = rng.normal(-3, 3, people), rng.uniform(0.001, 8, people)
    assert 0 <= threshold(means, spreads, 10**power) <= threshold(means, spreads, 10**power / 2) < np.inf
