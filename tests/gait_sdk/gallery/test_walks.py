import json
from dataclasses import replace
from datetime import datetime, timezone

import numpy as np
import pytest

from gait_sdk import Gallery, InputError, UnknownName


@pytest.fixture
def filmed(walks):
    walk = walks["Eli"][0]
    poses = walk.keypoints * np.random.default_rng(0).uniform(0.999, 1, (len(walk), 17, 3))  # incompressible
    return replace(walk, keypoints=poses, source="videos/eli-at-home.mp4", estimator="homepose", start_frame=900)


def test_a_walk_remembers_its_origin_through_copies(gallery, filmed, tmp_path):
    gallery.enroll("Eli", filmed, camera="porch")
    (walk,) = gallery.walks("Eli")
    assert (walk.name, walk.camera, walk.source, walk.estimator) == ("Eli", "porch", filmed.source, "homepose")
    np.testing.assert_array_equal(walk.sequence.keypoints[0], filmed.keypoints[walk.start_frame - 900])
    assert walk.start_seconds == walk.start_frame / filmed.fps
    assert 0 <= (datetime.now(timezone.utc) - walk.enrolled).total_seconds() < 60
    gallery.export(tmp_path / "copy.db")
    gallery.remove("Eli")
    gallery.import_from(tmp_path / "copy.db")
    assert [replace(each, id=walk.id) for each in gallery.walks("Eli")] == [walk]


@pytest.mark.parametrize("whole_person", [True, False])
def test_erasure_reaches_the_files(gallery, filmed, files, caplog, whole_person):
    gallery.enroll("Eli Eraseworthy", filmed, camera="porch")
    traces = [b"Eraseworthy", b"porch", b"eli-at-home", b"homepose", filmed.keypoints[50, :3].tobytes()]
    assert all(trace in files() for trace in traces)
    if whole_person:
        gallery.remove("Eli Eraseworthy")
    else:
        gallery.remove_walk(gallery.walks("Eli Eraseworthy")[0].id)
    content = files()
    assert b"Chen" in content and not any(trace in content for trace in traces), caplog.text


def test_one_walk_is_removed_for_every_process(gallery, location, sdk, walks):
    first, second = gallery.walks("Ana")
    with Gallery(location, sdk) as other:
        before = other.verify("Ana", walks["Ana"][0], camera="door").score
        assert gallery.remove_walk(first.id) == "Ana"
        assert other.walks("Ana") == [second] and other.verify("Ana", walks["Ana"][0], camera="door").score < before
    for walk_id in (first.id, 0, -1, 10**30):
        with pytest.raises(UnknownName, match="no walk has the id"):
            gallery.remove_walk(walk_id)
    for walk_id in ("2", 2.0, True, None):
        with pytest.raises(InputError, match="whole number"):
            gallery.remove_walk(walk_id)
    gallery.remove_walk(np.int64(second.id))
    assert gallery.names() == ["Ben", "Chen"]


def test_a_renamed_person_keeps_their_walks_and_loses_the_old_name(gallery, location, sdk, walks, files):
    with Gallery(location, sdk) as other:
        other.identify(walks["Chen"][0], camera="door")
        (_, mark), before = other.removed_among(["Chen"]), gallery.walks("Chen")
        gallery.rename("Chen", "C hen")
        gallery.rename("C hen", "Li Wei, the second")
        assert other.identify(walks["Chen"][0], camera="door").candidates[0].name == "Li Wei, the second"
        assert other.removed_among(["Chen"], mark)[0] == {"Chen"}
    assert [walk.id for walk in gallery.walks("Li Wei, the second")] == [walk.id for walk in before]
    assert b"Chen" not in files() and b"C hen" not in files()
    with pytest.raises(UnknownName):
        gallery.rename("Chen", "Zed")
    with pytest.raises(InputError, match="already enrolled"):
        gallery.rename("Ana", "Ben")


@pytest.mark.parametrize("name", ["Ana B ", " Ana B", "Ana  B", "Ana\tB", "Ana\xa0B", "\ufeffAna B", "AnaB"])
def test_a_name_that_differs_only_in_spaces_is_refused(location, toy, walks, name):
    with Gallery(location, toy()) as gallery:
        gallery.enroll_many([("Ana B", walks["Ana"][0]), ("Ben", walks["Ben"][0])])
        for call in (lambda: gallery.enroll(name, walks["Ana"][1]), lambda: gallery.rename("Ben", name)):
            with pytest.raises(InputError, match="only in spaces from 'Ana B'"):
                call()
        assert gallery.names() == ["Ana B", "Ben"]


def test_a_walk_that_someone_else_has_is_refused(gallery, walks):
    for batch in ([("Eve", walks["Ana"][0], "hall")], [("Eve", walks["Eli"][0]), ("Ben", walks["Eli"][0])]):
        with pytest.raises(InputError, match="already has this very walk"):
            gallery.enroll_many(batch)
    assert [person.walks for person in gallery.people()] == [2, 2, 2]
    gallery.remove("Ana")
    assert gallery.enroll("Eve", walks["Ana"][0]) == 1


def test_no_password_is_stored_and_no_source_refused(gallery, filmed, walks, files):
    url = "rtsp://admin:hunter2@camera.invalid/door"
    gallery.enroll("Eli", [replace(filmed, source=url), replace(walks["Eli"][1], source="caf\udce9.json")], camera=url)
    hidden = "rtsp://admin:***@camera.invalid/door"
    assert [(walk.camera, walk.source) for walk in gallery.walks("Eli")] == [
        (hidden, hidden),
        (hidden, "caf\ufffd.json"),
    ]
    with pytest.raises(InputError, match="holds a password"):
        gallery.enroll(url, walks["Gus"][0])
    assert b"hunter2" not in files()


def test_results_turn_into_json(gallery, walks):
    named, claim = gallery.identify(walks["Ana"][0], camera="door"), gallery.verify("Ben", walks["Ana"][0])
    for result in (named, claim, *gallery.people(), *gallery.walks("Ana")):
        assert json.loads(result.to_json()) == result.to_dict()
    assert named.to_dict()["candidates"][0]["name"] == "Ana" and claim.to_dict()["accepted"] is False
    assert "sequence" not in gallery.walks("Ana")[0].to_dict()
