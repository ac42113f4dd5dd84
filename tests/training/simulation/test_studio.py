import numpy as np

from training.simulation import simulate_walks


def test_walks_come_by_person_view_and_take():
    made = simulate_walks(2, (0, 90), 2, seconds=1.0, fps=25)
    assert made.keypoints.shape == (8, 25, 17, 3) and made.fps == 25
    assert np.isfinite(made.keypoints).all() and (made.keypoints[..., 2] == 1).all()
    labels = list(zip(made.subject, made.view, made.take, strict=True))
    assert labels == [(person, view, take) for person in (0, 1) for view in (0, 90) for take in (0, 1)]
    across = np.ptp(made.keypoints[:, :, 11, 0], axis=1)
    assert across[made.view == 90].min() > 2 * across[made.view == 0].max()


def test_a_person_depends_on_the_seed_and_not_on_how_many_there_are():
    def first(people, seed):
        return simulate_walks(people, (90,), 1, seconds=1.0, seed=seed).keypoints[0]

    np.testing.assert_array_equal(first(1, seed=3), first(4, seed=3))
    assert not np.allclose(first(1, seed=3), first(1, seed=4), atol=1)
