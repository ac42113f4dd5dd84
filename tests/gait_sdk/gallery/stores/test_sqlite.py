import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from gait_sdk import GaitError, Gallery, PoseSequence
from gait_sdk.gallery.stores import open_store
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.matching.evidence import Evidence


@pytest.fixture
def location(tmp_path):
    return tmp_path / "people #1?.db"


@pytest.mark.parametrize("premade", [False, True])
def test_only_the_owner_can_read_the_file_and_its_journal(location, premade):
    mask = os.umask(0)
    try:
        if premade:
            location.touch(0o666)
        with closing(open_store(location)) as store, store.transaction("create"):
            assert [file.stat().st_mode & 0o777 for file in location.parent.iterdir()] == [0o600, 0o600]
    finally:
        os.umask(mask)


def test_remove_leaves_no_trace_while_another_process_reads(gallery, location, sdk, toy, walks):
    walk = walks["Eli"][0]
    gallery.enroll("Eli Eraseworthy", walk, camera="Eli's porch")
    with Gallery(location, toy()) as reader:
        reader.identify(walk)
        traces = [b"Eraseworthy", b"porch", walk.keypoints[50, :3].tobytes(), toy().embed(walk)[9:12].tobytes()]
        traces.append(sdk.embed([walk])[0, 9:12].tobytes())
        assert all(trace in location.read_bytes() for trace in traces)
        gallery.remove("Eli Eraseworthy")
        assert list(location.parent.iterdir()) == [location]
        assert not any(trace in location.read_bytes() for trace in traces)


def test_no_stale_copy_survives_much_coming_and_going(location):
    """With DELETE in place of blanking this fails, `secure_delete` or not."""
    rng, present, gone = np.random.default_rng(0), [], set()
    with closing(open_store(location)) as store:
        for batch in range(2):
            with store.transaction("create"):
                for person in range(batch * 1500, batch * 1500 + 1500):
                    mark = b"<%06d>" % person
                    name, numbers = mark.decode() * int(rng.integers(1, 120)), np.frombuffer(mark, "<f4")
                    poses = np.ones((rng.integers(1, 12), 17, 3), np.float32)
                    poses[..., :2] = numbers
                    walk = store.add(name, PoseSequence(poses, 30), name)
                    Vectors(store.db, "model").extend(
                        {walk: Evidence(np.tile(numbers, 128), np.tile(numbers, 20), "")}, walk
                    )
                    present.append(name)
            with store.transaction("write"):
                for _ in range(900):
                    name = present.pop(rng.integers(len(present)))
                    store.erase(store.person(name))
                    gone.add(name[:8].encode())
        with store.transaction("write"):
            for place in rng.permutation(len(present))[:20]:
                name, present[place] = present[place], f"<{place + 9000:06d}>" * 120
                store.rename(store.person(name), present[place])
            for name in present[::2]:
                store.erase(store.person(name))
                gone.add(name[:8].encode())
            del present[::2]
    marks = {b"<" + piece[:7] for piece in location.read_bytes().split(b"<")}
    assert {name[:8].encode() for name in present} <= marks and not marks & gone


def test_a_full_disk_loses_nothing_and_passes(gallery, location, walks):
    import resource

    before, limits = location.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 10_000, limits[1]))
    try:
        with pytest.raises(GaitError, match="full"):
            gallery.enroll("Eli", walks["Eli"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert gallery.names() == ["Ana", "Ben", "Chen"] and location.read_bytes() == before
    assert gallery.enroll("Eli", walks["Eli"]) == 6


@pytest.mark.parametrize("kind", ["text", "one byte", "another database", "a logged database", "truncated", "garbled"])
def test_a_foreign_or_damaged_file_is_refused_untouched(location, toy, walks, kind):
    if "database" in kind:
        with closing(sqlite3.connect(location)) as other:
            other.execute(f"PRAGMA journal_mode = {'WAL' if 'logged' in kind else 'DELETE'}")
            other.execute("CREATE TABLE customers (name)")
    elif kind in ("truncated", "garbled"):
        with Gallery(location, toy()) as whole:
            whole.enroll("Ana", walks["Ana"])
        content = location.read_bytes()
        location.write_bytes(
            content.replace(b"TABLE", b"TA\xbcLE") if kind == "garbled" else content[: len(content) // 2]
        )
    else:
        location.write_text("notes " * 200 if kind == "text" else "x")
    location.chmod(0o644)
    before = location.read_bytes()
    with pytest.raises(GaitError, match="damaged" if kind in ("truncated", "garbled") else "not a gallery"):
        Gallery(location, toy(), create=True)
    assert location.read_bytes() == before and location.stat().st_mode & 0o777 == 0o644
    assert list(location.parent.iterdir()) == [location]


@pytest.mark.parametrize("vector", [b"short", np.full(256, 9, "<f4").tobytes(), np.full(256, np.nan, "<f4").tobytes()])
def test_a_damaged_vector_names_no_one(gallery, location, walks, sql, vector):
    sql(location, "UPDATE gait_vectors_1 SET vector = ? WHERE walk = 3", vector)
    with pytest.raises(GaitError, match="damaged"):
        gallery.identify(walks["Ana"][0])


def test_reading_writes_nothing(gallery, location, sdk, walks):
    before = location.read_bytes()
    with Gallery(location, sdk) as reader:
        reader.identify(walks["Ana"][0])
        reader.verify("Ana", walks["Ana"][0])
    assert location.read_bytes() == before


def test_a_gallery_whose_making_was_cut_short_is_made_again(location, toy, walks):
    with closing(sqlite3.connect(location)) as begun:
        begun.execute("PRAGMA auto_vacuum = FULL")
    with Gallery(location, toy()) as gallery:
        assert gallery.enroll("Ana", walks["Ana"][0]) == 1


def test_places_that_cannot_hold_a_gallery(tmp_path):
    for place, cause in [
        (tmp_path, "not a gallery"),
        (tmp_path / "no" / "a.db", "No such file"),
        ("", "path"),
        (f"{tmp_path}/backups/", "path"),
        (7, "int"),
    ]:
        with pytest.raises(GaitError, match=cause):
            Gallery(place, create=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("put_back", [os.replace, shutil.copyfile])
def test_an_open_gallery_follows_a_backup_put_in_its_place(location, toy, walks, tmp_path, put_back):
    """Both files have had as many changes, and number other people's walks alike."""
    for path, names in {location: ["Ana", "Ben", "Chen"], tmp_path / "backup.db": ["Dara", "Eli", "Ben"]}.items():
        with Gallery(path, toy()) as gallery:
            gallery.enroll_many((name, walks[name][0]) for name in names)
    with Gallery(location, toy()) as running:
        assert running.identify(walks["Ana"][0]).candidates[0].name == "Ana"
        _, mark = running.removed_among(["Ana"])
        put_back(tmp_path / "backup.db", location)
        assert running.removed_among(["Ana"], mark)[0] == {"Ana"}
        with Gallery(location, toy()) as other:
            assert running.identify(walks["Eli"][0]) == other.identify(walks["Eli"][0])
            other.remove("Ben")
            assert {c.name for c in running.identify(walks["Ben"][0]).candidates} == {"Dara", "Eli"}
            running.enroll("Gus", walks["Gus"][0])
            assert other.names() == ["Dara", "Eli", "Gus"]
        location.unlink()
        with pytest.raises(GaitError, match="no gallery"):
            running.identify(walks["Eli"][0])


def test_vectors_made_for_one_file_never_go_into_its_replacement(location, toy, walks, tmp_path, monkeypatch):
    backup, sdk = tmp_path / "backup.db", toy("new")
    for path, names in {location: ["Ana", "Ben"], backup: ["Ben", "Ana"]}.items():
        with Gallery(path, toy()) as gallery:
            gallery.enroll_many((name, walks[name][0]) for name in names)
    run = sdk.engine.run
    monkeypatch.setattr(sdk.engine, "run", lambda clips: (backup.exists() and backup.replace(location), run(clips))[1])
    with Gallery(location, sdk) as gallery:
        gallery.reembed()
        assert gallery.identify(walks["Ana"][0]).candidates[0].name == "Ana"
