import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.durability import kill_writers, race_writers
from gait_sdk import GaitError, Gallery


def test_killed_writers_lose_nothing(location):
    outcome = kill_writers(location, kills=3)
    assert outcome.acknowledged >= 3 and outcome.lost == outcome.partial == 0


def test_four_writers_make_and_fill_one_gallery(location):
    outcome = race_writers(location, writers=4, enrolments=5)
    assert outcome.acknowledged == 20 and outcome.lost == outcome.partial == 0


def test_open_galleries_see_each_others_changes(gallery, location, sdk, walks):
    with Gallery(location, sdk) as other:
        assert len(other.identify(walks["Eli"][0]).candidates) == 3
        gallery.enroll("Eli", walks["Eli"][0])
        gallery.remove("Ana")
        names = [candidate.name for candidate in other.identify(walks["Eli"][0]).candidates]
    assert names[0] == "Eli" and sorted(names) == ["Ben", "Chen", "Eli"]


@pytest.mark.parametrize("shared", [True, False], ids=["one gallery", "one each, two models"])
def test_threads_enrol_search_and_remove_at_once(location, toy, walks, shared):
    start = threading.Barrier(4)

    def work(number, name):
        with Gallery(location, toy(f"model {number % 2}")) as own:
            mine = common if shared else own
            start.wait()
            for walk in walks[name][:3]:
                mine.enroll(name, walk)
                assert mine.identify(walk).candidates[0].name == name
                mine.enroll(f"guest of {name}", walks["Hana"][number])
                mine.remove(f"guest of {name}")

    names = ["Ana", "Ben", "Chen", "Dara"]
    with Gallery(location, toy()) as common, ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4), names))
        assert [(person.name, person.walks) for person in common.people()] == [(name, 3) for name in names]


def test_a_forked_child_may_not_use_or_close_its_parents_connection(gallery, monkeypatch):
    with monkeypatch.context() as child:
        child.setattr(os, "getpid", lambda: -1)
        with pytest.raises(GaitError, match="fork"):
            gallery.names()
        gallery.close()
    assert len(gallery.names()) == 3
