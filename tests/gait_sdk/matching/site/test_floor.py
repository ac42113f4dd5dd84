import numpy as np
import pytest

from gait_sdk.matching.measures import MEASURES, STRETCHES
from gait_sdk.matching.site.floor import Floor, Floors, learn_floors
from gait_sdk.matching.walks import Walks

NOISES = (0.01, 0.1)
HEIGHTS = {"low": 1.5, "high": 3.0}  # of the cameras, in metres


def film(sizes, camera, rng, names=(), depths=(5, 8)):
    """Level pinhole cameras. Each person crosses on a line of their own."""
    measures = np.zeros(len(sizes), MEASURES)
    depth = rng.uniform(*depths, (len(sizes), 1)) + rng.normal(0, 0.3, (len(sizes), 1)) * np.linspace(-1, 1, STRETCHES)
    measures["feet"] = 640 + 360j + 900 * (np.linspace(-2, 2, STRETCHES) + 1j * HEIGHTS[camera]) / depth
    measures["length"] = 900 * 1.25 * np.exp(sizes[:, None] + rng.normal(0, 0.01, depth.shape)) / depth
    measures["velocity"], measures["cadence"] = 900 * 1.3 / depth, 1.8
    return Walks(np.zeros((len(sizes), 1)), measures, [(camera, None)] * len(sizes), names)


def join(*parts):
    cameras, names = ([label for part in parts for label in getattr(part, key)] for key in ("cameras", "names"))
    vectors, measures = (np.concatenate([getattr(part, key) for part in parts]) for key in ("vectors", "measures"))
    return Walks(vectors, measures, cameras, names)


def learn(walks, named=False):
    floors = learn_floors(walks, np.full(len(walks), named), NOISES)
    return Floors(floors, walks if named else walks.take(np.zeros(0, int)), NOISES)


def gap(floors, rng):
    """Between one person's size at the two cameras, and its uncertainty."""
    low, high = (floors.read(film(np.zeros(20), camera, rng))[0] for camera in HEIGHTS)
    return (low.value - high.value).mean(), np.linalg.norm((low.loading - high.loading).mean(0))


@pytest.mark.parametrize("seed", range(3))
def test_walks_without_names_give_sizes_anywhere_on_the_floor(seed):
    rng = np.random.default_rng(seed)
    floors, sizes = learn(film(rng.normal(0, 0.05, 60), "high", rng)), rng.normal(0, 0.05, 50)
    assert np.std(floors.read(film(sizes, "high", rng))[0].value - sizes) < 0.012


def test_a_place_where_no_one_has_walked_is_uncertain():
    rng = np.random.default_rng(0)
    floors = learn(film(rng.normal(0, 0.05, 60), "high", rng, depths=(7, 8)))
    usual, near = (floors.read(film(np.zeros(1), "high", rng, depths=at))[0].loading for at in ((7, 8), (2, 2.1)))
    assert np.linalg.norm(near - usual) > 0.05


def test_cameras_that_see_different_people_are_not_taken_to_be_tied():
    rng = np.random.default_rng(0)
    error, doubt = gap(
        learn(join(film(rng.normal(0.08, 0.02, 200), "low", rng), film(rng.normal(0, 0.05, 200), "high", rng))), rng
    )
    assert 0.05 < abs(error) < 2 * doubt


def test_people_enrolled_at_both_cameras_tie_them():
    rng = np.random.default_rng(0)
    sizes, names = np.r_[rng.normal(0, 0.05, 6), rng.normal(0.1, 0.02, 20)], [str(person) for person in range(26)]
    error, doubt = gap(
        learn(join(film(sizes, "low", rng, names), film(sizes[:6], "high", rng, names[:6])), named=True), rng
    )
    assert abs(error) < 0.015 and doubt < 0.015


def test_a_walk_on_stairs_or_at_an_unknown_camera_counts_little():
    rng = np.random.default_rng(0)
    floors = learn(film(rng.normal(0, 0.05, 60), "high", rng))
    level, stairs = (film(np.zeros(1), "high", rng) for _ in range(2))
    stairs.measures["feet"] -= 25j * np.arange(STRETCHES)
    precision = floors.read(join(level, stairs, film(np.zeros(1), "low", rng)))[0].precision
    assert precision[0] > 20 * precision[1] and precision[2] == 0


def test_a_floor_survives_storage_and_too_few_walks_give_none():
    rng = np.random.default_rng(0)
    floor = learn(film(np.zeros(9), "low", rng))["low", None]
    assert Floor.from_list(floor.to_list()).to_list() == floor.to_list()
    assert learn_floors(film(np.zeros(4), "low", rng), np.zeros(4, bool), NOISES) == {}


def test_a_few_junk_walks_leave_the_floor_as_it_is():
    rng = np.random.default_rng(0)
    walks, sizes = film(rng.normal(0, 0.05, 60), "high", rng), rng.normal(0, 0.05, 50)
    walks.measures["feet"][:3] += 1e6
    walks.measures["length"][3:6] *= 1e4
    assert np.std(learn(walks).read(film(sizes, "high", rng))[0].value - sizes) < 0.012
