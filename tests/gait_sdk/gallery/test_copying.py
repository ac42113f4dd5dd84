import pytest

from gait_sdk import GaitError, Gallery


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
