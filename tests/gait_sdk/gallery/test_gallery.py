import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gait_sdk import GaitError, Gallery, PoseSequence, StoreUnavailable, UnknownName
from gait_sdk.gallery import Person, UnusableWalk, Walk


def test_names_an_enrolled_walker_after_reopening(gallery, location, sdk, walks):
    gallery.close()
    with Gallery(location, sdk) as reopened:
        result = reopened.identify(walks["Ben"][0].keypoints, k=2, fps=walks["Ben"][0].fps, camera="door")
        assert reopened.people() == [Person(name, 2, ("door",)) for name in ("Ana", "Ben", "Chen")]
    assert result and result.name == "Ben" and result.reason is None
    assert len(result.candidates) == 2 and result.candidates[0].name == "Ben"
    assert result.candidates[0].score >= max(result.threshold, result.candidates[1].score)


def test_strangers_are_unknown_with_a_reason(gallery, walks):
    results = [gallery.identify(walks[name][2], camera="hall") for name in ("Dara", "Eli", "Femi", "Gus", "Hana")]
    unknown = [result for result in results if not result]
    assert len(unknown) >= 4
    assert all(result.name is None and result.reason and len(result.candidates) == 3 for result in unknown)


def test_verify_accepts_the_person_and_not_another(gallery, walks):
    right, wrong = (gallery.verify(name, walks["Ana"][0], camera="door") for name in ("Ana", "Chen"))
    assert right and right.accepted and right.score >= right.threshold and right.rate == 0.01
    assert not wrong and wrong.reason and wrong.score < right.score


def test_a_stricter_rate_or_more_looks_raise_the_threshold(gallery, walks):
    plain, strict, often = (gallery.identify(walks["Dara"][0], **how) for how in ({}, {"rate": 1e-4}, {"looks": 20}))
    assert strict.threshold > plain.threshold < often.threshold


def test_a_removed_person_is_gone_and_can_enrol_again(gallery, walks):
    gallery.identify(walks["Ana"][0])
    assert gallery.remove("Ana") == 2
    assert gallery.names() == ["Ben", "Chen"]
    assert {c.name for c in gallery.identify(walks["Ana"][0]).candidates} == {"Ben", "Chen"}
    assert gallery.enroll("Ana", walks["Ana"][0]) == 1
    assert gallery.identify(walks["Ana"][0]).candidates[0].name == "Ana"


def test_an_empty_gallery_names_no_one(gallery, walks):
    gallery.remove("Ana", "Ben", "Chen")
    result = gallery.identify(walks["Ana"][0])
    assert (result.name, result.candidates, gallery.names()) == (None, (), []) and result.reason


def test_an_unknown_name_is_an_error_and_removes_no_one(gallery, walks):
    for call in (lambda: gallery.remove("Ana", "ana"), lambda: gallery.verify("ana", walks["Ana"][0])):
        with pytest.raises(UnknownName, match="no one called 'ana'"):
            call()
    assert gallery.names() == ["Ana", "Ben", "Chen"]


def test_the_same_walk_is_kept_once(gallery, walks):
    assert gallery.enroll("Ana", walks["Ana"][:3] * 2, camera="door") == 1
    assert gallery.people()[0].walks == 3


@pytest.mark.parametrize("reason", ["too short", "not walking", "legs hidden"])
def test_the_quality_gate_says_why(gallery, walks, reason):
    good = walks["Ana"][0]
    poses = good.keypoints.copy()
    if reason == "too short":
        poses = poses[:10]
    elif reason == "not walking":
        poses[:] = poses[0]
    else:
        poses[:, 13:] = 0
    with pytest.raises(UnusableWalk, match=f"cannot enrol 'Eve' from walk 1: {reason}") as refusal:
        gallery.enroll("Eve", [good, poses], fps=good.fps)
    assert refusal.value.reason.startswith(reason) and "Eve" not in gallery.names()
    named, verified = gallery.identify(poses, fps=good.fps), gallery.verify("Ana", poses, fps=good.fps)
    assert named.name is None and named.candidates == () and named.reason.startswith(reason)
    assert not verified.accepted and verified.reason.startswith(reason)


def test_bad_arguments_name_their_cause(gallery, walks):
    walk = walks["Ana"][0]
    tracks = [replace(walks[name][0], source="hall.json", track_id=i) for i, name in enumerate(walks)]
    for cause, call in [
        ("give fps", lambda: gallery.enroll("Eve", walk.keypoints)),
        ("give fps", lambda: gallery.enroll("Eve", [walk.keypoints] * 2)),
        ("give fps", lambda: gallery.identify(walk.keypoints)),
        ("give fps", lambda: gallery.verify("Ana", walk.keypoints)),
        ("several tracks", lambda: gallery.enroll("Eve", tracks)),
        ("several tracks of one recording", lambda: gallery.identify(tracks)),
        ("k must", lambda: gallery.identify(walk, k=0)),
        ("rate", lambda: gallery.identify(walk, rate=2)),
        ("must be text", lambda: gallery.enroll(7, walk)),
        ("must be text", lambda: gallery.identify(walk, camera=7)),
        ("blank", lambda: gallery.enroll(" ", walk)),
        ("NUL", lambda: gallery.enroll("a\0b", walk)),
        ("not valid Unicode", lambda: gallery.remove("\udcff")),
        ("at most", lambda: gallery.enroll("a" * 1001, walk)),
        ("must be a Walk", lambda: gallery.enroll_many([walk])),
    ]:
        with pytest.raises(GaitError, match=cause):
            call()
    assert gallery.names() == ["Ana", "Ben", "Chen"]


def test_hostile_names_stay_text(gallery, walks):
    names = ["Robert'); DROP TABLE gait_walks;--", "%s ? {key} $1", "\x1b[2J\n", "007", "7", "1e3", "李雷 🚶", " Zed"]
    gallery.enroll_many(Walk(name, walk, name) for name, walk in zip(names, walks["Dara"] + walks["Eli"], strict=False))
    assert {Person(name, 1, (name,)) for name in names} < set(gallery.people())
    assert gallery.remove(*names) == len(names) and gallery.names() == ["Ana", "Ben", "Chen"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(name=st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1).filter(str.strip))
def test_any_unicode_name_comes_back_as_given(location, toy, walks, name):
    with Gallery(location, toy()) as gallery:
        gallery.enroll(name, walks["Ana"][0])
        assert gallery.names() == [name]
        gallery.remove(unicodedata.normalize("NFD", name))


def test_composed_and_decomposed_spellings_are_one_person(gallery, walks):
    gallery.enroll("Jose\u0301", walks["Dara"][0])
    gallery.enroll("Jos\xe9", walks["Dara"][1])
    assert gallery.people()[-1] == Person("Jose\u0301", 2, ())


def test_reading_a_gallery_that_is_not_there_is_an_error(location, sdk, walks, tmp_path):
    walk = walks["Ana"][0]
    short = PoseSequence(walk.keypoints[:5], walk.fps)
    with Gallery(location, sdk) as gallery:
        with pytest.raises(UnusableWalk):
            gallery.enroll("Ana", short)
        for read in (
            gallery.names,
            lambda: gallery.identify(walk),
            lambda: gallery.identify(short),
            lambda: gallery.verify("Ana", walk),
            lambda: gallery.remove("Ana"),
            lambda: gallery.export(tmp_path / "copy.db"),
        ):
            with pytest.raises(StoreUnavailable, match="there is no gallery"):
                read()
        assert not list(tmp_path.iterdir())
        with Gallery(location, sdk, create=True) as created:
            assert created.names() == [] and created.identify(walk).name is None
        assert gallery.names() == []


def test_a_closed_gallery_says_so(gallery):
    gallery.close()
    gallery.close()
    with pytest.raises(GaitError, match="closed"):
        gallery.names()


def test_a_newer_format_is_refused(gallery, location, sql):
    sql(location, "UPDATE gait_state SET format = 3")
    for call in (gallery.names, lambda: Gallery(location)):
        with pytest.raises(GaitError, match=r"format 3.*upgrade"):
            call()


def test_k_people_are_listed_when_one_has_most_walks(location, toy, walks, monkeypatch):
    monkeypatch.setattr("gait_sdk.gallery.search.SHORTLIST", 2)
    walk = walks["Ana"][0]
    shifted = [PoseSequence(walk.keypoints + np.float32([i, 0, 0]), walk.fps) for i in range(12)]
    with Gallery(location, toy()) as gallery:
        gallery.enroll("Ana", shifted)
        gallery.enroll_many(Walk(name, walks[name][0]) for name in ("Ben", "Chen", "Dara"))
        assert len({candidate.name for candidate in gallery.identify(walk, k=3).candidates}) == 3
