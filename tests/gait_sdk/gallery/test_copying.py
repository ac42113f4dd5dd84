import signal
import subprocess
import sys

import pytest

from gait_sdk import GaitError, Gallery, InputError


def test_an_export_is_a_private_gallery_that_answers_alike(gallery, sdk, walks, tmp_path):
    gallery.adapt([walk for name in walks for walk in walks[name][1:3]], ["door", "hall"] * len(walks))
    gallery.remove("Ben")
    assert gallery.export(tmp_path / "copy.db") == 4
    assert (tmp_path / "copy.db").stat().st_mode & 0o777 == 0o600
    with Gallery(tmp_path / "copy.db", sdk) as copy:
        assert copy.people() == gallery.people() and copy.adapter.to_bytes() == gallery.adapter.to_bytes()
        ours, theirs = (each.identify(walks["Chen"][2], camera="hall").candidates for each in (gallery, copy))
    assert {c.name: c.score for c in ours} == pytest.approx({c.name: c.score for c in theirs}, abs=0.01)


def test_an_import_adds_what_is_new(gallery, toy, walks, tmp_path):
    with Gallery(tmp_path / "other.db", toy()) as other:
        other.enroll("Ana", walks["Ana"][1:3], camera="door")
        other.enroll("Eli", walks["Eli"][0])
    assert [gallery.import_from(tmp_path / "other.db") for _ in range(2)] == [2, 0]
    assert {person.name: person.walks for person in gallery.people()} == {"Ana": 3, "Ben": 2, "Chen": 2, "Eli": 1}
    assert gallery.identify(walks["Eli"][0]).candidates[0].name == "Eli"


def test_a_damaged_export_adds_nothing(gallery, toy, walks, tmp_path, sql, monkeypatch):
    monkeypatch.setattr("gait_sdk.gallery.stores.store.BATCH_WALKS", 1)
    with Gallery(tmp_path / "other.db", toy()) as other:
        other.enroll("Eli", walks["Eli"][:2])
    sql(tmp_path / "other.db", "UPDATE gait_walks SET keypoints = x'00' WHERE id = 2")
    with pytest.raises(GaitError, match=r"other\.db is damaged"):
        gallery.import_from(tmp_path / "other.db")
    assert "Eli" not in gallery.names()


def test_nothing_is_replaced_or_made_by_mistake(toy, walks, tmp_path):
    with Gallery(tmp_path / "people.db", toy()) as gallery:
        with pytest.raises(GaitError, match=r"no gallery at .*typo"):
            gallery.import_from(tmp_path / "typo.db")
        assert not list(tmp_path.iterdir())
        gallery.enroll("Ana", walks["Ana"][0])
        with pytest.raises(GaitError, match="exists"):
            gallery.export(tmp_path / "people.db")
        with pytest.raises(GaitError, match="itself"):
            gallery.import_from(tmp_path / "people.db")
        assert gallery.names() == ["Ana"]


@pytest.mark.parametrize(
    ("name", "owner", "cause"), [("Eve", "Ana", "already has"), ("Ana ", "Dara", "only in spaces")]
)
def test_an_import_that_would_double_someone_adds_nothing(gallery, toy, walks, tmp_path, name, owner, cause):
    with Gallery(tmp_path / "other.db", toy()) as other:
        other.enroll_many([("Eli", walks["Eli"][0]), (name, walks[owner][0])])
    with pytest.raises(InputError, match=cause):
        gallery.import_from(tmp_path / "other.db")
    assert gallery.names() == ["Ana", "Ben", "Chen"]


@pytest.fixture
def source(toy, walks, tmp_path):
    (tmp_path / "source").mkdir()
    with Gallery(tmp_path / "source" / "people.db", toy()) as gallery:
        gallery.enroll_many((name, walk) for name in walks for walk in walks[name])
    return tmp_path / "source" / "people.db"


def test_a_failed_import_leaves_no_empty_gallery(source, location, sql):
    sql(source, "UPDATE gait_walks SET keypoints = x'00' WHERE id = 9")
    with Gallery(location) as target:
        with pytest.raises(GaitError, match="damaged"):
            target.import_from(source)
        with pytest.raises(GaitError, match="no gallery"):
            target.names()


@pytest.mark.parametrize("premade", [False, True])
def test_a_copy_onto_a_full_disk_leaves_no_backup(source, tmp_path, premade):
    import resource

    backup, limits = tmp_path / "backup.db", resource.getrlimit(resource.RLIMIT_FSIZE)
    if premade:
        backup.touch()
    with Gallery(backup) as target:
        resource.setrlimit(resource.RLIMIT_FSIZE, (source.stat().st_size // 2, limits[1]))
        try:
            with pytest.raises(GaitError, match=r"backup\.db.*full"):
                target.import_from(source)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert {path.name for path in tmp_path.iterdir()} == {"source", *["backup.db"] * premade}
        with pytest.raises(GaitError, match="no gallery"):
            target.names()
        assert target.import_from(source) == 48 and len(target.names()) == 8


STOPPED_EXPORT = """
import signal, sys
from gait_sdk import Gallery
from gait_sdk.gallery.stores.store import Store
Store.add_copy = lambda *arguments, **options: signal.raise_signal(int(sys.argv[3]))
Gallery(sys.argv[1]).export(sys.argv[2])
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_export_leaves_nothing_for_long(source, tmp_path, stop):
    command = [sys.executable, "-c", STOPPED_EXPORT, source, tmp_path / "monday.db", str(stop.value)]
    assert subprocess.run(command).returncode == -stop
    assert len(list(tmp_path.iterdir())) == 1 + (stop == signal.SIGKILL)
    with Gallery(source) as gallery:
        gallery.export(tmp_path / "tuesday.db")
    assert {path.name for path in tmp_path.iterdir()} == {"source", "tuesday.db"}
