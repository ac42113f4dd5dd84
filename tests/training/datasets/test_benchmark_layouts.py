import json
import pickle
import random
import shutil

import numpy as np
import pytest

from gait_sdk import GaitError
from training.datasets import open_dataset

TINY = {"train": 1, "test": 1, "views": (90,), "takes": 2, "seconds": 1.0}


def reasons(dataset):
    return {item.walk: item.reason for item in dataset.skipped}


def named(walks, name):
    return walks.frames(walks.name.tolist().index(name))


def test_casia_b_split_and_gallery(write_dataset):
    root = write_dataset("casia-b", **TINY | {"takes": 10})
    (root / "001").rename(root / "074")
    dataset = open_dataset(root)
    assert (dataset.train.people.tolist(), dataset.test.people.tolist()) == (["074"], ["075"])
    test = dataset.test
    assert [name.split("/")[1] for name in test.name[test.in_gallery]] == ["nm-01", "nm-02", "nm-03", "nm-04"]
    assert sorted(test.condition[test.is_probe]) == ["bg", "bg", "cl", "cl", "nm", "nm"]
    assert set(test.fps) == {25}


def test_casia_b_reports_each_bad_pickle_and_keeps_the_rest(write_dataset):
    root = write_dataset("casia-b", **TINY | {"takes": 6})
    (root / "001/nm-01/090/090.pkl").write_bytes(b"\x80\x04 cut off")
    (root / "001/nm-02/090/090.pkl").write_bytes(pickle.dumps(np.zeros((30, 64, 44), np.uint8)))
    (root / "001/nm-05/090/090.pkl").write_bytes(pickle.dumps(np.zeros((30, 17, 3))))
    (root / "001/nm-06/090/090.pkl").unlink()
    shutil.copytree(root / "001/bg-01", root / "001/bg-01 copy")
    dataset = open_dataset(root)
    assert reasons(dataset) == {
        "001/nm-01/090": "not a pickled array, or a damaged one",
        "001/nm-02/090": "the pickle holds [T, 64, 44], and poses are [T, 17, 3]",
        "001/nm-05/090": "nobody in any frame",
        "001/nm-06/090": "no *.pkl file in its folder",
        "001/bg-01 copy/090": "not named as CASIA-B's walks are, such as 001-nm-01-000",
    }
    assert len(dataset.train) == 2
    assert "Skipped walks: 5" in dataset.describe()


def test_gaitgraph_rows_may_be_shuffled_missing_or_malformed(write_dataset, filmed):
    table = write_dataset("casia-b-csv", **TINY)
    header, *rows = table.read_text().splitlines()
    rows[3] = rows[3].rsplit(",", 5)[0]
    rows[7] = rows[7].replace(",1.000", ",oops", 1)
    del rows[10]
    random.Random(0).shuffle(rows)
    rows.append("./001-nm-01-090/000001.jpg" + ",5" * 51)
    table.write_text("\n".join([header, *rows]))
    dataset = open_dataset(table)
    expected = filmed(**TINY)[0].poses.copy()
    expected[[3, 7, 10]] = 0
    np.testing.assert_allclose(named(dataset.train, "001-nm-01-090"), expected, atol=1e-3)
    assert dataset.notes[0].startswith("Malformed frames left out: 3 ")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("_conf", "_z"),
        lambda text: "CASIA-B poses\n\n" + text.upper().replace("\n", "\r\n\r\n"),
        lambda text: text.replace(",", ";").replace(".", ",").replace(",/", "./").replace(",jpg", ".jpg"),
        lambda text: text.replace("/", "\\"),
    ],
)
def test_gaitgraph_as_people_save_it(write_dataset, filmed, save):
    table = write_dataset("casia-b-csv", **TINY)
    table.write_text(save(table.read_text().replace(",1.000", ",0.750")))
    walk = named(open_dataset(table).train, "001-nm-01-090")
    np.testing.assert_allclose(walk, filmed(**TINY)[0].poses * [1, 1, 0.75], atol=1e-3)


def test_gaitgraph_with_unreadable_numbers_throughout_stops(write_dataset):
    table = write_dataset("casia-b-csv", **TINY)
    table.write_text(table.read_text().replace(",1.000", ",high"))
    with pytest.raises(GaitError, match=r"line 2, column 'nose_conf': 'high' is not a plain number"):
        open_dataset(table)


def test_gaitgraph_files_that_overlap_count_each_walk_once(write_dataset):
    table = write_dataset("casia-b-csv", **TINY)
    shutil.copy(table, table.with_stem("casia-b_pose_test"))
    dataset = open_dataset(table.parent)
    assert (len(dataset.train), len(dataset.test)) == (2, 2)
    assert [item.reason for item in dataset.skipped] == ["already read from casia-b_pose.csv"] * 4


def test_oumvlp_split_and_gallery(write_dataset):
    root = write_dataset("oumvlp-pickles", **TINY)
    for person in ("10305", "10306", "10307"):
        shutil.copytree(root / "00001", root / person)
    dataset = open_dataset(root)
    assert dataset.train.people.tolist() == ["00001", "10305"]
    assert dataset.test.people.tolist() == ["00002", "10306", "10307"]
    assert {name.split("/")[1] for name in dataset.test.name[dataset.test.in_gallery]} == {"01"}


def test_oumvlp_follows_the_walker_past_a_bystander_and_empty_frames(write_dataset, filmed):
    root = write_dataset("oumvlp", **TINY)
    folder = root / "alphapose/00001/090_01"
    still = np.reshape(json.loads((folder / "1_keypoints.json").read_text())["people"][0]["pose_keypoints_2d"], (18, 3))
    for frame in range(1, 26):
        file = folder / f"{frame}_keypoints.json"
        people = [] if frame == 12 else json.loads(file.read_text())["people"]
        people.insert(frame % 3 == 0, {"pose_keypoints_2d": (still * [1.2, 1.2, 1] + [400, 0, 0]).ravel().tolist()})
        file.write_text(json.dumps({"people": [] if frame == 20 else people})[: 50 if frame == 5 else None])
    dataset = open_dataset(root)
    expected = filmed(**TINY)[0].poses.copy()
    expected[[4, 11, 19]] = 0
    np.testing.assert_allclose(named(dataset.train, "00001/090_01"), expected, atol=1e-3)
    assert "5_keypoints.json" in dataset.notes[0]


def test_oumvlp_with_both_estimators_asks_which(write_dataset):
    root = write_dataset("oumvlp", **TINY)
    shutil.copytree(root / "alphapose", root / "openpose")
    with pytest.raises(GaitError, match=r"Give one of: .*alphapose.*openpose"):
        open_dataset(root)
    assert len(open_dataset(root / "openpose").test) == 2


def test_gait3d_follows_its_split_file(write_dataset):
    root = write_dataset("gait3d", **TINY)
    split = json.loads((root / "Gait3D.json").read_text())
    shutil.copytree(root / "2D_Poses/0000", root / "2D_Poses/0007")
    shutil.copytree(root / "2D_Poses/0000", root / "3D_Poses/0000")
    (root / "Gait3D.json").write_text(json.dumps(split | {"PROBE_SET": ["0001-camid90_videoid2-seq1", "0001-gone"]}))
    dataset = open_dataset(root)
    assert dataset.test.name[dataset.test.is_probe].tolist() == ["0001/camid90_videoid2/seq1"]
    assert sorted(reasons(dataset)) == ["0001-gone", "0007/camid90_videoid2/seq0", "0007/camid90_videoid2/seq1"]

    (root / "Gait3D.json").write_text(json.dumps(split | {"TRAIN_SET": ["0000", "0001"]}))
    with pytest.raises(GaitError, match=r"in both train and test.*0001"):
        open_dataset(root)
    (root / "Gait3D.json").unlink()
    with pytest.raises(GaitError, match="needs one JSON file with TRAIN_SET"):
        open_dataset(root)


def test_grew_matches_the_second_walk_against_the_first(write_dataset):
    root = write_dataset("grew", **TINY)
    shutil.copytree(root / "train/00000/v90t0", root / "test/probe/abc")
    dataset = open_dataset(root)
    assert dataset.test.name[dataset.test.is_probe].tolist() == ["test/gallery/00001/v90t1"]
    assert reasons(dataset) == {"test/probe/abc": "GREW does not say whose walk this is"}

    (root / "train/00000").rename(root / "train/00001")  # GREW numbers each side from 00001
    dataset = open_dataset(root)
    assert (dataset.train.people.tolist(), dataset.test.people.tolist()) == (["00001train"], ["00001"])


@pytest.mark.parametrize(("columns", "probes"), [(51, "probe"), (53, "probe/03")])
def test_grew_as_opengait_rearranges_it(filmed, tmp_path, columns, probes):
    poses = [walk.poses for walk in filmed(**TINY)]
    walks = dict(zip(["00001train/00/4XPn", "00001/01/zz", "00001/02/aa", f"{probes}/eta"], poses, strict=True))
    for name, walk in walks.items():
        (tmp_path / name).mkdir(parents=True)
        rows = np.pad(walk.reshape(-1, 51), ((0, 0), (columns - 51, 0)), constant_values=200)
        (tmp_path / name / f"{name.split('/')[-1]}.pkl").write_bytes(pickle.dumps(rows))
    dataset = open_dataset(tmp_path)
    test = dataset.test
    assert dataset.layout == "grew" and dataset.train.people.tolist() == ["00001train"]
    assert [*test.name[test.in_gallery], *test.name[test.is_probe]] == ["00001/01/zz", "00001/02/aa"]
    np.testing.assert_array_equal(named(test, "00001/02/aa"), walks["00001/02/aa"])
    assert reasons(dataset) == {f"{probes}/eta": "GREW does not say whose walk this is"}


@pytest.mark.parametrize("layout", ["gait3d", "grew"])
def test_frames_with_y_before_x_are_set_upright(write_dataset, layout):
    root = write_dataset(layout, **TINY)
    expected = open_dataset(root).test.frames(0).copy()
    for file in (file for file in root.rglob("*.txt") if "3d_pose" not in file.name):
        joints = np.reshape(file.read_text().strip().split(",")[2:], (17, 3))
        file.write_text(",".join(["320", "180", *joints[:, [1, 0, 2]].ravel()]))
    np.testing.assert_array_equal(open_dataset(root).test.frames(0), expected)


@pytest.mark.parametrize(
    ("spoil", "cause"), [(lambda k: k[..., [1, 0, 2]], "lie on their side"), (lambda k: k * (1, -1, 1), "upside down")]
)
def test_a_set_whose_bodies_are_not_upright_is_refused(write_dataset, spoil, cause):
    path = write_dataset("packed", **TINY)
    arrays = dict(np.load(path))
    np.savez(path, **arrays | {"keypoints": spoil(arrays["keypoints"])})
    with pytest.raises(GaitError, match=cause):
        open_dataset(path)
