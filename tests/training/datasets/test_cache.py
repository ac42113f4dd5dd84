import pickle
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gait_sdk import GaitError
from training.datasets import open_dataset

TINY = {"train": 1, "test": 1, "views": (90,), "takes": 2, "seconds": 1.0}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GAIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def root(write_dataset, cache):
    return write_dataset("casia-b", **TINY)


def is_parsed(root, **options):
    counts = []
    open_dataset(root, progress=counts.append, **options)
    return bool(counts)


def test_a_source_is_parsed_once_for_each_setting(root):
    assert [is_parsed(root), is_parsed(root), is_parsed(root, fps=30), is_parsed(root)] == [True, False, True, False]
    assert set(open_dataset(root, fps=30).test.fps) == {30}


def test_a_change_in_the_source_shows(root):
    earlier = open_dataset(root)
    file = root / "001/nm-01/090/090.pkl"
    file.write_bytes(pickle.dumps(earlier.train.frames(0) * np.float32(2)))
    assert not is_parsed(root, trust_cache=True)
    np.testing.assert_array_equal(open_dataset(root).train.frames(0), 2 * earlier.train.frames(0))
    shutil.rmtree(root / "001/nm-05")
    assert len(open_dataset(root).train) == 1


def test_only_the_owner_can_read_it(root, cache):
    open_dataset(root)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (cache, *cache.rglob("*"))]
    assert len(modes) >= 4
    assert not any(mode & 0o077 for mode in modes)


def test_skipped_walks_are_still_reported_from_the_cache(root):
    (root / "001/nm-01/090/090.pkl").write_bytes(b"")
    first = open_dataset(root).skipped
    assert len(first) == 1
    assert open_dataset(root).skipped == first


def test_an_interrupted_parse_leaves_nothing_to_trust(root, cache):
    def interrupt(count):
        if count == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        open_dataset(root, progress=interrupt)
    [folder] = cache.iterdir()
    (folder / ".partial-of-a-killed-run").mkdir()
    assert len(open_dataset(root, trust_cache=True).test) == 2
    assert not list(folder.glob(".partial-*"))


@pytest.mark.parametrize("name", ["index.npz", "keypoints.f32"])
def test_a_damaged_cache_is_rebuilt(root, cache, name):
    expected = np.array(open_dataset(root).test.keypoints)
    [file] = cache.rglob(name)
    file.write_bytes(file.read_bytes()[:300])
    np.testing.assert_array_equal(open_dataset(root).test.keypoints, expected)


def test_of_several_readers_one_parses(root):
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(is_parsed, [root] * 3)) == [False, False, True]


def test_a_bad_place_for_the_cache_is_an_error(root, monkeypatch, tmp_path):
    monkeypatch.setenv("GAIT_CACHE", str(root / "cache"))
    with pytest.raises(GaitError, match="inside the data set"):
        open_dataset(root)
    (tmp_path / "file").touch()
    monkeypatch.setenv("GAIT_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(GaitError, match="cannot keep a cache"):
        open_dataset(root)
