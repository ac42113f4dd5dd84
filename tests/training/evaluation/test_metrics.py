import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_curve

from gait_sdk import GaitError
from training.datasets import open_dataset
from training.evaluation import matches
from training.evaluation.matches import match
from training.evaluation.metrics import cross_view_rank1, measure


def made_up(people=8, views=3, takes=4, noise=1.0, seed=0, lost=0.0):
    """(embeddings, subject, view, in_gallery), without a share of the walks."""
    random = np.random.default_rng(seed)
    subject, view, take = np.indices((people, views, takes)).reshape(3, -1)
    vectors = random.normal(size=(people, 8))[subject] + noise * random.normal(size=(len(subject), 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    keep = random.permutation(len(subject))[int(lost * len(subject)) :]
    return vectors[keep], subject[keep], view[keep], (take < takes // 2)[keep]


def by_definition(vectors, subject, view, in_gallery):
    """Rank-1, rank-5 and mAP, one probe at a time."""
    cells = {}
    for probe in np.flatnonzero(~in_gallery):
        for other in set(view[in_gallery]) - {view[probe]}:
            members = in_gallery & (view == other)
            scores, same = vectors[members] @ vectors[probe], subject[members] == subject[probe]
            ranked = same[np.argsort(-scores)]
            precision = np.mean(np.cumsum(ranked)[ranked] / (1 + np.flatnonzero(ranked))) if same.any() else 0
            cells.setdefault((view[probe], other), []).append((ranked[0], ranked[:5].any(), precision))
    return 100 * np.mean([np.mean(cell, 0) for cell in cells.values()], 0)


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([2, 4, 12]), st.sampled_from([0, 0.3]))
def test_figures_follow_their_definitions(seed, views, takes, lost):
    labelled = made_up(views=views, takes=takes, seed=seed, lost=lost)
    figures = measure(match(*labelled), resamples=0)
    found = figures.rank1.mean.value, figures.rank5.value, figures.mean_average_precision.value
    np.testing.assert_allclose(found, by_definition(*labelled), atol=1e-3)
    assert cross_view_rank1(*labelled) == pytest.approx(found[0])
    assert figures.cmc == sorted(figures.cmc)
    assert (figures.cmc[0], figures.cmc[4]) == pytest.approx(found[:2])


def test_one_gallery_agrees_with_scikit_learn():
    vectors, subject, _, in_gallery = made_up(people=20, takes=6)
    figures = measure(match(vectors, subject, None, in_gallery))
    scores, same = vectors[~in_gallery] @ vectors[in_gallery].T, subject[~in_gallery, None] == subject[in_gallery]
    precision = np.mean(list(map(average_precision_score, same, scores)))
    assert figures.mean_average_precision.value == pytest.approx(100 * precision, abs=1e-3)
    accepts, hits, _ = roc_curve(same.ravel(), scores.ravel(), drop_intermediate=False)
    assert figures.verification.eer.value == pytest.approx(100 * accepts[np.abs(1 - hits - accepts).argmin()], abs=0.1)


@pytest.mark.parametrize("views", [2, 11, 14])
def test_a_perfect_model_scores_100_on_any_number_of_views(views):
    figures = measure(match(*made_up(views=views, noise=0)))
    assert (figures.rank1.mean.low, figures.rank1.mean.high, figures.verification.eer.value) == (100, 100, 0)
    assert figures.views == tuple(map(str, range(views)))
    assert [row[index] for index, row in enumerate(figures.rank1.matrix)] == [None] * views


def test_a_collapsed_model_scores_nothing():
    vectors, *labels = made_up()
    figures = measure(match(np.eye(8)[np.zeros(len(vectors), int)], *labels))
    assert (figures.rank1.mean.value, figures.verification.eer.value) == (0, 50)


def test_a_person_missing_from_a_gallery_view_gives_two_figures():
    vectors, subject, view, in_gallery = made_up(people=4, views=2, takes=2, noise=0)
    keep = ~(in_gallery & (subject == 0) & (view == 1))
    figures = measure(match(vectors[keep], subject[keep], view[keep], in_gallery[keep]))
    assert (figures.rank1.by_probe_view, figures.absent) == ([75, 100], 1)
    assert figures.rank1_enrolled_only.mean.value == 100


def test_conditions_are_scored_apart_with_normal_walks_first():
    vectors, subject, view, in_gallery = made_up(noise=0)
    coat = ~in_gallery & (np.arange(len(subject)) % 2 == 0)
    vectors[coat] *= -1
    figures = measure(match(vectors, subject, view, in_gallery), np.where(coat, "cl", "nm"))
    assert [(name, table.mean.value) for name, table in figures.conditions.items()] == [("nm", 100), ("cl", 0)]


def test_the_interval_narrows_with_people_and_not_with_their_walks():
    def width(people, takes):
        _, subject, view, in_gallery = made_up(people, takes=takes)
        vectors = np.eye(people)[subject] * np.where(~in_gallery & (subject % 2 == 0), -1, 1)[:, None]
        rank1 = measure(match(vectors, subject, view, in_gallery)).rank1.mean
        assert rank1.low < rank1.value == 50 < rank1.high
        return rank1.high - rank1.low

    assert width(16, 2) == pytest.approx(width(16, 10))
    assert width(100, 2) == pytest.approx(2 * 1.96 * 50 / 100**0.5, abs=2.5)


def test_blocks_and_sampled_pairs_give_the_same_figures(monkeypatch):
    labelled = made_up(people=60)
    whole = measure(match(*labelled), resamples=0)
    monkeypatch.setattr(matches, "BLOCK", 1000)
    monkeypatch.setattr(matches, "KEPT_PAIRS", 20_000)
    sampled = match(*labelled)
    assert len(sampled.impostor.score) < 20_000
    figures = measure(sampled, resamples=0)
    assert figures.rank1 == whole.rank1
    assert figures.verification.eer.value == pytest.approx(whole.verification.eer.value, abs=0.7)


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [({"people": 1}, "two people"), ({"views": 1}, "from another view"), ({"views": 101}, "limit is 100")],
)
def test_a_set_that_cannot_be_scored_says_why(sizes, cause):
    with pytest.raises(GaitError, match=cause):
        match(*made_up(**sizes))


@pytest.mark.parametrize("name", ["psymo_test", "kth_test"])
def test_real_sets_score_as_the_reference_script_does(shared, name):
    reference = runpy.run_path(str(shared / "bench" / "crossview.py"))
    bench = reference["load_in_order"](shared / "data" / f"{name}.npz")
    walks = open_dataset(shared / "data" / f"{name}.npz").test
    vectors = np.array([poses.keypoints.std(0).ravel() for poses in walks])
    vectors -= vectors.mean(0)
    figures = measure(match(vectors, walks.subject, walks.view, walks.in_gallery), resamples=0)
    rank1, eer = reference["score"](bench, vectors)
    assert figures.rank1.mean.value == pytest.approx(rank1)
    assert figures.verification.eer.value == pytest.approx(eer, abs=0.1)
