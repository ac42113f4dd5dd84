import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError, SiteAdapter

CAMERAS = range(4)
NOISE = 0.02  # of rank-1, between equally good embeddings


def gain(site, adapter, cameras=CAMERAS):
    """In rank-1 across cameras, on people whom the adapter has not seen."""
    views = [site.film(range(1000, 1100), [camera]) for camera in cameras]

    def rank1(vectors):
        pairs = [(a, b) for a in vectors for b in vectors if a is not b]
        return np.mean([(a @ b.T).argmax(1) == np.arange(len(a)) for a, b in pairs])

    return rank1([adapter.apply(v.vectors, v.cameras) for v in views]) - rank1([v.vectors for v in views])


def fit(walks, **options):
    return SiteAdapter.fit(walks.vectors, walks.cameras, **options)


@pytest.fixture(params=[0.0, 1.0], ids=["alike cameras", "unlike cameras"])
def sites(request, make_site):
    return [make_site(seed, camera_effect=request.param) for seed in range(4)]


@pytest.fixture
def adapter(make_site):
    return fit(make_site().film(range(20), CAMERAS))


def test_it_helps_other_people_across_cameras(make_site):
    site = make_site()
    assert gain(site, fit(site.film(range(30), CAMERAS))) > 0.25


def test_it_damps_what_varies_within_a_person_even_if_cameras_are_alike(make_site):
    site = make_site(camera_effect=0)
    assert gain(site, fit(site.film(range(60), CAMERAS))) > 0.01


@pytest.mark.parametrize("walks", [1, 3, 5, 8])
def test_no_harm_with_few_walks(sites, walks):
    adapters = [fit(s.join(*(s.film(s.rng.choice(30, walks), [camera]) for camera in CAMERAS))) for s in sites]
    assert np.mean([gain(site, adapter) for site, adapter in zip(sites, adapters, strict=True)]) > -NOISE


def test_no_harm_with_a_camera_that_it_has_not_seen(sites):
    assert np.mean([gain(site, fit(site.film(range(30), CAMERAS)), [0, 7, 8]) for site in sites]) > -NOISE


@pytest.mark.parametrize("people", [1, 3, 12])
def test_no_harm_when_cameras_see_different_people(sites, people):
    def apart(site):
        return site.join(*(site.film(range(100 * c, 100 * c + people), [c], takes=6) for c in CAMERAS))

    assert np.mean([gain(site, fit(apart(site))) for site in sites]) > -NOISE


def test_no_harm_when_one_person_makes_70_percent_of_a_cameras_walks(sites):
    def guarded(site):
        return site.join(site.film(range(30), CAMERAS), *(site.film([50 + c], [c], takes=70) for c in CAMERAS))

    gains = np.mean([[gain(s, fit(guarded(s))), gain(s, fit(s.film(range(30), CAMERAS)))] for s in sites], 0)
    assert gains[0] > max(-NOISE, 0.8 * gains[1] - NOISE)


def test_a_few_peoples_varied_walks_are_not_taken_for_their_camera(make_site):
    site = make_site(camera_effect=0)
    walks = site.join(*(site.film(range(3 * c, 3 * c + 3), [c], takes=30) for c in CAMERAS))
    varied = walks.vectors + site.rng.normal(0, 0.06, walks.vectors.shape)
    adapter = SiteAdapter.fit(varied, walks.cameras)
    apart = np.linalg.norm(varied.reshape(4, 90, -1).mean(1) - varied.mean(0), axis=1)
    assert len(adapter.cameras) == 4
    assert np.linalg.norm(list(adapter.offsets.values()), axis=1).mean() < 0.3 * apart.mean()


def test_doubtful_pairs_damp_nothing_where_cameras_are_alike(make_site):
    site = make_site(camera_effect=0)
    adapter = fit(site.join(*(site.film(site.rng.permutation(40)[:10], [camera]) for camera in range(10))))
    assert len(adapter.cameras) == 10 and not adapter.damping.any()


def test_the_same_walks_under_two_cameras_change_nothing():
    vectors = np.random.default_rng(0).normal(size=(30, 256))
    adapter = SiteAdapter.fit(np.tile(vectors, (2, 1)), ["a"] * 30 + ["b"] * 30)
    cosines = (adapter.apply(vectors, "a") * vectors).sum(1) / np.linalg.norm(vectors, axis=1)
    assert cosines.min() > 0.999


def test_directions_weigh_the_same_however_many_walk_each_way(make_site):
    site = make_site()
    walks = site.join(site.film(range(90), [0]), site.film(range(15), [1]), site.film(range(50), [2]))
    cameras = ["hall" if view == "2" else "door" for view in walks.cameras]
    evenly = site.film(range(200, 400), [0, 1]).vectors.mean(0) - site.film(range(200, 400), [2]).vectors.mean(0)

    def error(**options):
        offsets = SiteAdapter.fit(walks.vectors, cameras, **options).offsets
        return np.linalg.norm(offsets["door"] - offsets["hall"] - evenly)

    assert error(directions=walks.cameras) < 0.7 * error()


def test_too_little_to_learn_from_changes_nothing(make_site):
    site = make_site()
    for walks in (site.film(range(50), [0]), site.film(range(3), CAMERAS)):
        adapter = fit(walks)
        assert adapter.cameras == []
        np.testing.assert_allclose(adapter.apply(walks.vectors, walks.cameras), walks.vectors, atol=1e-6)
    assert SiteAdapter.fit(np.ones((40, 8)), ["a", "b"] * 20).cameras == []
    assert SiteAdapter.fit(walks.vectors, [None] * len(walks.vectors)).cameras == []


def test_one_embedding_is_treated_as_in_a_batch_and_is_not_changed(adapter, make_site):
    walks = make_site().film(range(3), [1])
    before = walks.vectors.copy()
    together = adapter.apply(walks.vectors, np.array(walks.cameras))
    np.testing.assert_allclose(adapter.apply(walks.vectors[2], "1"), together[2], atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-6)
    assert together.dtype == np.float32 and (walks.vectors == before).all()


def test_composed_and_decomposed_spellings_are_one_camera(make_site):
    walks = make_site().film(range(20), [0, 1])
    adapter = SiteAdapter.fit(walks.vectors, ["cafe\u0301", "hall"] * 20)
    known, unknown = (adapter.apply(walks.vectors[0], camera) for camera in ("caf\xe9", None))
    assert (known == adapter.apply(walks.vectors[0], "cafe\u0301")).all() and (known != unknown).any()


@given(seed=st.integers(0, 10**6), walks=st.integers(1, 60), cameras=st.integers(1, 5), size=st.integers(2, 20))
def test_any_embeddings_give_an_adapter_that_survives_storage(seed, walks, cameras, size):
    rng = np.random.default_rng(seed)
    vectors, labels = rng.normal(size=(walks, size)), rng.integers(cameras, size=walks)
    adapter = SiteAdapter.fit(vectors, labels)
    stored = SiteAdapter.from_bytes(adapter.to_bytes())
    assert np.isfinite(adapter.apply(vectors, labels)).all()
    assert (stored.apply(vectors, labels) == adapter.apply(vectors, labels)).all()


def test_bad_input_names_its_cause(adapter, make_site):
    vectors = make_site().film(range(3), [0]).vectors
    stored = json.loads(adapter.to_bytes())
    for cause, call in [
        ("one entry for each of the 3", lambda: SiteAdapter.fit(vectors, ["a"])),
        ("directions must", lambda: SiteAdapter.fit(vectors, list("abc"), directions=["in"])),
        ("shape", lambda: SiteAdapter.fit(vectors[:0], [])),
        ("shape", lambda: SiteAdapter.fit(vectors[0], ["a"])),
        ("finite", lambda: SiteAdapter.fit(vectors * np.nan, list("abc"))),
        ("finite", lambda: adapter.apply("text", "a")),
        ("zeros", lambda: adapter.apply(0 * vectors, list("abc"))),
        ("of 48 values", lambda: adapter.apply(vectors[:, :5], list("abc"))),
        ("up to 500", lambda: SiteAdapter.fit(np.ones((2505, 2)), np.arange(2505) // 5)),
        ("damaged", lambda: SiteAdapter.from_bytes(adapter.to_bytes()[:-9])),
        (
            "damaged",
            lambda: SiteAdapter.from_bytes(
                json.dumps(stored | {"floors": [["door", None, [float("nan")] * 113]]}).encode()
            ),
        ),
        ("upgrade", lambda: SiteAdapter.from_bytes(json.dumps(stored | {"version": 3}).encode())),
    ]:
        with pytest.raises(GaitError, match=cause):
            call()
