from benchmarks.lugan import joint_error


def test_the_papers_losses_alone_beat_the_unchanged_walk_on_real_people(shared):
    error = joint_error(shared / "data/azure_train.npz", shared / "data/azure_test.npz", steps=None, seed=0)
    assert error.gain.low > 0
