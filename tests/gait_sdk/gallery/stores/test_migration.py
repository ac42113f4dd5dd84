import shutil
import sqlite3
import zlib
from contextlib import closing

import numpy as np
import pytest

from gait_sdk import GaitError, Gallery, InputError, StoreUnavailable
from gait_sdk.gallery import Person

# As release 0.1.0 made them.
FORMAT_1 = """
CREATE TABLE gait_state (format INTEGER NOT NULL, revision BIGINT NOT NULL, rate DOUBLE PRECISION);
INSERT INTO gait_state VALUES (1, 5, 0.02);
CREATE TABLE gait_people (id {key}, bucket INTEGER, name TEXT);
CREATE INDEX gait_people_by_name ON gait_people (bucket) WHERE bucket IS NOT NULL;
CREATE TABLE gait_walks (id {key}, person BIGINT, bucket INTEGER, camera TEXT, fps DOUBLE PRECISION, keypoints {bytes});
CREATE INDEX gait_walks_by_person ON gait_walks (person, bucket) WHERE person IS NOT NULL;
CREATE TABLE gait_erased (id {key}, walk BIGINT NOT NULL);
CREATE TABLE gait_models (id {key}, fingerprint TEXT NOT NULL UNIQUE, embedded BIGINT NOT NULL);
INSERT INTO gait_models VALUES (1, 'toy', 4);
CREATE TABLE gait_tuning (fingerprint TEXT PRIMARY KEY, adapter {bytes}, calibration TEXT);
CREATE TABLE gait_vectors_1 (walk {key}, person BIGINT, vector {vector})
"""
CAMERA = "rtsp://admin:hunter2@camera.invalid/door"
PEOPLE = [
    Person("Ana", 1, ("door",)),
    Person("Ana ", 1, ("door",)),
    Person("Ben B", 1, ()),
    Person("Chen", 1, ("rtsp://admin:***@camera.invalid/door",)),
]


@pytest.fixture
def released(location, toy, walks):
    """It has what format 1 allowed: one walk under two spellings of a name, and a camera's password."""
    if location.startswith("postgres"):
        import psycopg

        connection, mark = psycopg.connect(location), "%s"
        types = {"key": "BIGINT PRIMARY KEY", "bytes": "BYTEA", "vector": "vector"}
    else:
        connection, mark = sqlite3.connect(location), "?"
        types = {"key": "INTEGER PRIMARY KEY", "bytes": "BLOB", "vector": "BLOB"}
        connection.executescript(f"PRAGMA auto_vacuum = FULL; PRAGMA application_id = {0x47414954}")
    with closing(connection):
        for statement in FORMAT_1.format(**types).split(";"):
            connection.execute(statement)
        for n, (name, camera) in enumerate([("Ana", "door"), ("Ana ", "door"), ("Ben B", None), ("Chen", CAMERA)], 1):
            walk = walks[name.split()[0]][0]
            poses, vector = walk.keypoints.tobytes(), toy().embed(walk)
            for table, row in {
                "gait_people": (n, zlib.crc32(name.encode()) % 1024, name),
                "gait_walks": (n, n, zlib.crc32(poses) % 1024, camera, walk.fps, poses),
                "gait_vectors_1": (n, n, vector.tobytes() if mark == "?" else str(vector.tolist())),
            }.items():
                connection.execute(f"INSERT INTO {table} VALUES ({', '.join([mark] * len(row))})", row)
        connection.commit()
    return location


def assert_whole(gallery, walks):
    assert gallery.people()[:4] == PEOPLE and gallery.calibration.rate == 0.02
    assert gallery.identify(walks["Ben"][0]).candidates[0].name == "Ben B"
    (walk,) = gallery.walks("Ben B")
    assert (walk.source, walk.estimator, walk.start_frame, walk.enrolled) == (None,) * 4
    np.testing.assert_array_equal(walk.sequence.keypoints, walks["Ben"][0].keypoints)


def test_reading_changes_nothing_and_the_first_change_migrates(released, toy, walks, sql, files):
    with Gallery(released, toy()) as gallery, Gallery(released, toy()) as reader:
        assert reader.people() == PEOPLE and reader.walks("Ana ")[0].id == 2
        assert sql(released, "SELECT format FROM gait_state") == [(1,)]
        assert gallery.enroll("Ana ", walks["Ana"][1], camera="door") == 1
        assert sql(released, "SELECT format FROM gait_state") == [(2,)] and b"hunter2" not in files()
        assert reader.walks("Ana ")[1].enrolled is not None
        gallery.remove_walk(5)
        for each in (gallery, reader):
            assert_whole(each, walks)
        with pytest.raises(InputError, match="only in spaces"):
            gallery.enroll("Ben  B", walks["Ben"][1])
        assert gallery.remove("Ana ", "Ben B") == 2 and b"Ben B" not in files()


def test_a_migrated_gallery_has_the_columns_of_a_new_one(released, toy, walks, tmp_path):
    def columns(gallery):
        gallery.enroll("Eli", walks["Eli"][0])
        with gallery._store.transaction():
            run = gallery._store.db._connection.execute
            tables = ("state", "revisions", "people", "walks", "erased", "models", "tuning", "vectors_1")
            return [
                {column[0] for column in run(f"SELECT * FROM gait_{table} LIMIT 0").description} for table in tables
            ]

    with Gallery(released, toy()) as old, Gallery(tmp_path / "new.db", toy()) as new:
        assert columns(old) == columns(new)


def test_a_change_that_fails_leaves_format_1(released, toy, walks, sql):
    with Gallery(released, toy()) as gallery:
        with pytest.raises(GaitError, match="no one called"):
            gallery.remove("Nobody")
        assert sql(released, "SELECT format FROM gait_state") == [(1,)]
        assert_whole(gallery, walks)


def test_a_backup_holds_all_of_it(released, toy, walks, tmp_path):
    with Gallery(tmp_path / "backup.db", toy()) as backup:
        assert [backup.import_from(released) for _ in range(2)] == [4, 0]
        assert_whole(backup, walks)
    assert b"hunter2" not in (tmp_path / "backup.db").read_bytes()


@pytest.mark.parametrize("migrated", [False, True])
@pytest.mark.parametrize("model", ["toy", "another"])
def test_a_read_only_gallery_is_searched_and_followed(released, read_only, toy, walks, sql, model, migrated):
    with Gallery(released, toy("the owner's")) as owner:
        if migrated:
            owner.rename("Chen", "Chen")
        with Gallery(read_only(), toy(model)) as reader:
            assert_whole(reader, walks)
            with pytest.raises(StoreUnavailable, match=r"readonly|permission denied"):
                reader.remove("Chen")
            steps = []
            reader.reembed(lambda *step: steps.append(step))
            assert steps == [] and sql(
                released, "SELECT format, count(*) FROM gait_state, gait_models GROUP BY format"
            ) == [(1 + migrated, 1)]
            for name in ("Eli", "Gus"):
                owner.enroll(name, walks[name][0])
                assert reader.identify(walks[name][0]).candidates[0].name == name
            owner.remove("Eli", "Ana ")
            assert {c.name for c in reader.identify(walks["Eli"][0], k=9).candidates} == {"Ana", "Ben B", "Chen", "Gus"}
            assert reader._store.db.value(f"SELECT count(vector) FROM gait_vectors_{1 + (model != 'toy')}") == 4


@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_vectors_held_for_a_read_only_file_go_when_another_is_copied_over_it(released, read_only, toy, walks, tmp_path):
    other = shutil.copy(released, tmp_path / "other.db")
    with closing(sqlite3.connect(other)) as connection, connection:
        for number, name in {3: "Chen", 4: "Ben"}.items():
            connection.execute(
                "UPDATE gait_walks SET keypoints = ? WHERE id = ?", (walks[name][0].keypoints.tobytes(), number)
            )
    with Gallery(read_only(), toy("another")) as reader:
        assert reader.identify(walks["Ben"][0]).candidates[0].name == "Ben B"
        shutil.copyfile(other, released)
        assert reader.identify(walks["Ben"][0]).candidates[0].name == "Chen"
