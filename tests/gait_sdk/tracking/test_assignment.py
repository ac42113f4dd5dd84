from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from gait_sdk.tracking.assignment import MARGIN, assign


def test_the_cheapest_pair_does_not_force_a_dear_one():
    pairs, unclear = assign({(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 20})
    assert (sorted(pairs), unclear) == ([(0, 1), (1, 0)], set())


def test_a_detection_that_suits_two_tracks_joins_neither():
    assert assign({(0, 0): 0, (1, 0): 1}) == ([], {0})


def test_a_track_that_suits_two_detections_takes_neither():
    assert assign({(0, 0): 0, (0, 1): 1}) == ([], {0, 1})


def test_a_ring_of_three_is_solved_exactly():
    pairs, unclear = assign({(0, 0): 0, (0, 1): 1, (1, 1): 0, (1, 2): 1, (2, 0): 1, (2, 2): 30})
    assert (sorted(pairs), unclear) == ([(0, 1), (1, 2), (2, 0)], set())


def test_a_dense_crowd_of_equals_is_all_unclear():
    assert assign(dict.fromkeys(product(range(60), repeat=2), 0.0)) == ([], set(range(60)))


@settings(max_examples=300)
@given(
    st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 3)), st.integers(-20, 20).map(lambda n: 0.7 * n)),
    st.sampled_from([4.9, 700.0]),
)
def test_against_brute_force(costs, unpaired):
    choices = [[None, *(pair for pair in costs if pair[0] == track)] for track in range(4)]
    every = [{pair for pair in chosen if pair} for chosen in product(*choices)]
    ranked = sorted(
        (sum(costs[pair] - unpaired for pair in pairs), sorted(pairs))
        for pairs in every
        if len({detection for _, detection in pairs}) == len(pairs)
    )
    close = [set(pairs) for total, pairs in ranked if total < ranked[0][0] + MARGIN]
    pairs, unclear = assign(costs, unpaired)
    assert set.intersection(*close) <= set(pairs) <= close[0]
    assert bool(unclear) == (len(close) > 1)
    assert not unclear & {detection for _, detection in pairs}
