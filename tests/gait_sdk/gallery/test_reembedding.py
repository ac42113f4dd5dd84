import shutil
from pathlib import Path

import numpy as np
import pytest

from gait_sdk import GaitError, Gallery, PoseSequence
from gait_sdk.gallery import Person, Walk
from gait_sdk.gallery.stores import open_store


@pytest.fixture
def old(location, toy, walks):
    with Gallery(location, toy("old")) as gallery:
        gallery.enroll_many(Walk(name, walks[name][0], "door") for name in walks)
        yield gallery


def test_a_new_model_answers_as_if_it_had_enrolled_everyone(old, location, toy, walks, tmp_path):
    with Gallery(location, toy("new")) as moved, Gallery(tmp_path / "fresh.db", toy("new")) as fresh:
        fresh.enroll_many(Walk(name, walks[name][0], "door") for name in walks)
        assert moved.identify(walks["Eli"][1]) == fresh.identify(walks["Eli"][1]) != old.identify(walks["Eli"][1])


def test_a_stopped_run_goes_on_where_it_was(old, location, toy, walks, monkeypatch):
    monkeypatch.setattr("gait_sdk.gallery.stores.store.BATCH_WALKS", 2)

    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    with Gallery(location, toy("new")) as first, pytest.raises(KeyboardInterrupt):
        first.reembed(interrupt)
    steps = []
    with Gallery(location, toy("new")) as second:
        second.reembed(lambda *step: steps.append(step))
        assert steps == [(2, 4), (4, 4)] and second.sdk.engine.runs == 2
        assert [second.identify(walks[name][0]).candidates[0].name for name in walks] == list(walks)


def test_two_models_share_a_gallery_without_undoing_each_other(old, location, toy, walks):
    with Gallery(location, toy("new")) as new:
        for take, (writer, reader) in enumerate([(new, old), (old, new), (new, old)], 2):
            writer.enroll(f"visitor {take}", walks["Ana"][take])
            for gallery in (reader, writer):
                assert gallery.identify(walks["Ana"][take]).candidates[0].name == f"visitor {take}"
        steps = []
        old.reembed(lambda *step: steps.append(step))
        new.reembed(lambda *step: steps.append(step))
        assert steps == []


def test_a_person_removed_while_the_model_runs_gets_no_vector(old, location, toy, sql, monkeypatch):
    sdk = toy("new")
    run = sdk.engine.run
    monkeypatch.setattr(sdk.engine, "run", lambda clips: old.remove("Ben") and run(clips))
    with Gallery(location, sdk) as new:
        new.reembed()
    assert sql(location, "SELECT count(vector) FROM gait_vectors_2") == [(7,)]


def test_a_walk_that_the_new_model_cannot_use_is_kept_and_reported(old, location, toy, walks, caplog):
    unsure = PoseSequence(walks["Ana"][3].keypoints * np.float32([1, 1, 0.5]), walks["Ana"][3].fps)
    old.enroll("Ida", unsure)
    with Gallery(location, toy("picky", min_confidence=0.6)) as new:
        assert new.identify(walks["Ben"][0]).candidates[0].name == "Ben"
        assert "enrol them again" in new.verify("Ida", walks["Ana"][3]).reason
    assert "'Ida'" in caplog.text
    assert old.identify(unsure).candidates[0].name == "Ida"


def test_an_engine_that_fails_rules_out_no_walk(old, location, toy, walks, monkeypatch):
    with Gallery(location, toy("new")) as new:
        with monkeypatch.context() as patch, pytest.raises(GaitError, match="no finite embedding"):
            patch.setattr(new.sdk.engine, "run", lambda clips: np.full((len(clips), 256), np.nan, np.float32))
            new.reembed()
        assert len(new.identify(walks["Ana"][0], k=20).candidates) == len(walks)


def test_a_format_1_gallery_of_another_model_opens_whole(sdk, tmp_path):
    """The file is never made again: it stands for the galleries that users have. Its walkers are simulated."""
    path = shutil.copy(Path(__file__).with_name("format_1.gallery"), tmp_path)
    store = open_store(path)
    with store.transaction():
        kept, _ = store.batch_after(0)
    store.close()
    assert [(walk.name, walk.camera, len(walk.sequence), walk.sequence.fps) for walk in kept] == [
        ("Ana", "door", 45, 15.0),
        ("Ana", "hall", 45, 15.0),
        ("Zoë 李", None, 90, 30.0),
        ("Dara", "door", 45, 15.0),
    ]
    with Gallery(path, sdk) as gallery:
        assert gallery.people() == [
            Person("Ana", 2, ("door", "hall")),
            Person("Dara", 1, ("door",)),
            Person("Zoë 李", 1, ()),
        ]
        for walk in kept:
            assert gallery.identify(walk.sequence, camera=walk.camera).candidates[0].name == walk.name
            assert gallery.enroll(walk.name, walk.sequence, camera=walk.camera) == 0
        assert gallery.remove("Zoë 李") == 1
