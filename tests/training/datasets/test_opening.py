import numpy as np
import pytest

from gait_sdk import GaitError
from training.datasets import open_dataset

SMALL = {"train": 2, "test": 2, "views": (0, 90), "seconds": 0.6}
LAYOUTS = {
    "casia-b": "casia-b",
    "casia-b-csv": "casia-b",
    "oumvlp": "oumvlp",
    "oumvlp-pickles": "oumvlp",
    "gait3d": "gait3d",
    "grew": "grew",
    "folders": "folders",
}


def in_some_order(walks):
    return np.array(sorted(walks, key=lambda poses: float(poses[..., 0].sum())))


@pytest.mark.parametrize(("written", "layout"), LAYOUTS.items())
def test_each_layout_is_recognised_and_gives_back_its_walks(write_dataset, filmed, written, layout):
    path = write_dataset(written, **SMALL)
    before = sorted(path.rglob("*"))
    dataset = open_dataset(path)
    assert (dataset.layout, dataset.skipped, dataset.notes) == (layout, (), ())
    for walks, test in ((dataset.train, False), (dataset.test, True)):
        expected = [walk.poses for walk in filmed(**SMALL) if walk.test == test]
        np.testing.assert_allclose(in_some_order(w.keypoints for w in walks), in_some_order(expected), atol=1e-3)
        assert len(walks.people) == 2
    assert isinstance(dataset.test.keypoints, np.memmap)
    assert dataset.test.in_gallery.any() and dataset.test.is_probe.any()
    assert not (dataset.test.in_gallery & dataset.test.is_probe).any()
    assert dataset.protocol.cross_view == (layout not in ("gait3d", "grew"))
    assert sorted(path.rglob("*")) == before
    assert len(open_dataset(path, layout).test) == len(dataset.test)


def test_views_come_in_order_with_their_angles(write_dataset):
    dataset = open_dataset(write_dataset("casia-b", train=1, test=1, views=(18, 108, 0), takes=1, seconds=0.6))
    assert dataset.views == ("0", "18", "108")
    assert dataset.angles == (0, 18, 108)
    assert dataset.view_index(dataset.test).tolist() == [0, 1, 2]


def test_a_wrong_path_names_the_cause(tmp_path, write_dataset):
    with pytest.raises(GaitError, match="does not exist"):
        open_dataset(tmp_path / "mistyped")
    with pytest.raises(GaitError, match="holds no walks"):
        open_dataset(tmp_path)
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8")
    with pytest.raises(GaitError, match="is not a data set"):
        open_dataset(tmp_path / "photo.jpg")
    with pytest.raises(GaitError, match="no layout is called 'casia'"):
        open_dataset(tmp_path, "casia")
    with pytest.raises(GaitError, match="positive number"):
        open_dataset(tmp_path, fps=0)
    with pytest.raises(GaitError, match=r"(?s)no usable walk.*not named as OUMVLP"):
        open_dataset(write_dataset("folders", **SMALL), "oumvlp")
    with pytest.raises(GaitError, match=r"give one of them: walks_test\.npz"):
        open_dataset(write_dataset("packed", **SMALL).parent)


def test_a_folder_above_a_benchmark_is_not_taken_for_one_person(tmp_path, write_dataset):
    write_dataset("casia-b", **SMALL).rename(tmp_path / "HRNet")
    with pytest.raises(GaitError, match=r"above the data set.*HRNet \(casia-b\)"):
        open_dataset(tmp_path)


def test_only_training_people_cannot_be_evaluated(write_dataset):
    dataset = open_dataset(write_dataset("casia-b", **SMALL | {"test": 0}))
    with pytest.raises(GaitError, match="only training people"):
        dataset.scored_walks()
