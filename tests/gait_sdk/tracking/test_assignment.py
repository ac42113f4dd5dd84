from hypothesis import given
from hypothesis import strategies as st

from gait_sdk.tracking.assignment import assign


def test_the_cheapest_pair_does_not_force_a_dear_one():
    pairs, unclear = assign({(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 20})
    assert (sorted(pairs), unclear) == ([(0, 1), (1, 0)], set())


def test_a_detection_that_suits_two_tracks_joins_neither():
    assert assign({(0, 0): 0, (1, 0): 1}) == ([], {0})


def test_a_track_that_suits_two_detections_takes_neither():
    assert assign({(0, 0): 0, (0, 1): 1}) == ([], {0, 1})


@given(st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 4)), st.floats(-40, 40)))
def test_no_track_or_detection_is_used_twice(costs):
    pairs, unclear = assign(costs)
    detections = {detection for _, detection in pairs}
    assert set(pairs) <= set(costs)
    assert len(dict(pairs)) == len(detections) == len(pairs)
    assert not detections & unclear
