import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError, PoseSequence, write_poses
from training.datasets import open_dataset
from training.datasets.labels import assign_roles
from training.datasets.provenance import people_trained_on, record_training_walks

SMALL = {"train": 2, "test": 2, "views": (0, 90), "seconds": 0.6}


def save(path, *walks):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_poses(path, [PoseSequence(poses, 30) for poses in walks])


def test_folders_without_views_or_a_split(tmp_path, walk):
    for name, take in (("Ana/walk10.npz", 0), ("Ana/walk2.json", 1), ("Bo/only.npz", 2)):
        save(tmp_path / name, walk(take=take))
    (tmp_path / "Cy").mkdir()
    dataset = open_dataset(tmp_path)
    assert (len(dataset.test), dataset.views, dataset.protocol.cross_view) == (0, (), False)
    walks = dataset.scored_walks()
    assert walks.name[walks.in_gallery].tolist() == ["Ana/walk2.json", "Bo/only.npz"]
    assert walks.name[walks.is_probe].tolist() == ["Ana/walk10.npz"]
    assert dataset.notes == ("No pose files in Cy/",)


def test_named_cameras_are_views(tmp_path, walk):
    for name in ("Ana/hall/a.npz", "Ana/door/a.npz"):
        save(tmp_path / name, walk())
    dataset = open_dataset(tmp_path)
    assert (dataset.views, dataset.angles, dataset.protocol.cross_view) == (("door", "hall"), (0, 1), True)


def test_a_walk_is_used_only_if_it_is_clear_whose_it_is(tmp_path, walk):
    still = np.repeat(walk()[:1], 200, 0) * [0.5, 0.5, 1]
    save(tmp_path / "Ana/bystander.npz", still, walk())
    save(tmp_path / "Ana/two.npz", walk(), walk(1))
    save(tmp_path / "Ana/standing.npz", still)
    (tmp_path / "Ana/broken.json").write_text("{")
    dataset = open_dataset(tmp_path)
    np.testing.assert_array_equal(dataset.train.frames(0), walk())
    reasons = {item.walk: item.reason for item in dataset.skipped}
    assert str(tmp_path) not in reasons.pop("Ana/broken.json")
    assert reasons == {
        "Ana/standing.npz": "nobody in it shows enough walking",
        "Ana/two.npz": "several people may be the walker in it",
    }


def test_a_files_passes_are_walks_of_one_role(tmp_path, walk):
    (tmp_path / "Ana").mkdir()
    for name, passes in {"a.npz": 3, "b.npz": 1}.items():
        write_poses(tmp_path / "Ana" / name, [PoseSequence(walk(), 30, n, 200 * n) for n in range(passes)])
    assert open_dataset(tmp_path).train.in_gallery.tolist() == [True, True, True, False]


def test_a_person_on_both_sides_stops_whatever_the_letter_case(write_dataset):
    root = write_dataset("folders", **SMALL)
    shutil.copytree(root / "train/train person 0", root / "test/TRAIN Person 0")
    with pytest.raises(GaitError, match=r"in both train and test.*train person 0"):
        open_dataset(root)


def test_a_packed_file_keeps_its_labels(write_dataset, filmed):
    dataset = open_dataset(write_dataset("packed", **SMALL))
    expected = [walk for walk in filmed(**SMALL) if walk.test]
    np.testing.assert_array_equal([poses.keypoints for poses in dataset.test], [walk.poses for walk in expected])
    assert dataset.test.in_gallery.tolist() == [walk.take == 0 for walk in expected]
    assert dataset.test.view.tolist() == [str(walk.view) for walk in expected]
    assert not len(dataset.train)
    assert not len(open_dataset(write_dataset("packed", **SMALL | {"test": 0})).test)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"subject": None}, "has no 'subject'"),
        ({"fps": None}, "needs a frame rate"),
        ({"length": [15]}, "'keypoints' must be numbers"),
        ({"view": [0]}, "'view' must have one entry"),
        ({"in_gallery": ["no"] * 8}, "true or false"),
        ({"subject": np.array([None] * 8)}, "not a packed set"),
    ],
)
def test_a_faulty_packed_file_names_the_cause(write_dataset, change, cause):
    path = write_dataset("packed", **SMALL)
    with np.load(path) as file:
        arrays = dict(file) | change
    np.savez(path, **{name: value for name, value in arrays.items() if value is not None})
    with pytest.raises(GaitError, match=cause):
        open_dataset(path)


def test_3d_walks_are_filmed_the_same_way_every_time(write_dataset):
    path = write_dataset("motion", takes=5, seconds=3.0)
    first, again = open_dataset(path), open_dataset(path)
    assert first.angles == tuple(range(0, 181, 18))
    assert (len(first.test), set(first.test.lengths), first.test.in_gallery.sum()) == (3 * 5 * 11, {50}, 3 * 2 * 11)
    np.testing.assert_array_equal(first.test.keypoints, again.test.keypoints)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xy")), min_size=1, max_size=20))
def test_roles_put_the_earlier_half_of_each_person_and_view_in_the_gallery(labels):
    subject, view = np.array(labels).T
    in_gallery, is_probe = assign_roles(subject, view)
    for person, camera in set(labels):
        own = (subject == person) & (view == camera)
        assert in_gallery[own].tolist() == [place < own.sum() / 2 for place in range(own.sum())]
        both = own.sum() == 1 and len(set(view)) > 1
        assert (is_probe[own] == (~in_gallery[own] | both)).all()


def test_a_run_knows_its_training_people_by_their_walks(write_dataset, tmp_path):
    dataset = open_dataset(write_dataset("folders", **SMALL))
    assert not len(people_trained_on(tmp_path, dataset.train))
    record_training_walks(tmp_path, dataset.train.select(np.array([0])))
    record_training_walks(tmp_path, dataset.train.select(np.array([-1])))
    renamed = open_dataset(write_dataset("casia-b", **SMALL))
    assert people_trained_on(tmp_path / "embedder.onnx", renamed.train).tolist() == ["001", "002"]
    assert not len(people_trained_on(tmp_path, renamed.test))
