from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from gait_sdk import Gallery, PoseSequence
from gait_sdk.errors import InputError
from gait_sdk.gallery.walker import MIN_AGREEMENT, UnclearWalker, choose_passes


@pytest.fixture
def tracks(walks):
    """Tracks by their kind, and as kind@frame for one that starts later."""
    walk = walks["Ana"][2].keypoints
    hidden, standing = walk.copy(), walk[[60] * 400]
    hidden[:, 13:] = 0
    close_up = standing * [3, 3, 1]
    close_up[:, 7:] = 0
    close_up[:, 5, 0] += 200
    poses = {"walker": walk, "second": walks["Ben"][2].keypoints, "scrap": walk[:5], "hidden": hidden}
    poses |= {"standing": standing, "near": standing * [1.3, 1.3, 1], "close-up": close_up}
    poses["near briefly"] = poses["near"][:50]

    def track(name):
        kind, _, start = name.partition("@")
        return PoseSequence(poses[kind], 30, name, int(start or 0))

    return lambda *names: [track(name) for name in names]


def ids(tracks):
    return [track.track_id for track in tracks]


def test_bystanders_and_scraps_are_passed_over(tracks):
    assert ids(choose_passes(tracks("standing", "walker", "scrap", "near briefly"))) == ["walker"]


@pytest.mark.parametrize("other", ["second@119", "hidden", "hidden@500", "near", "near@500", "close-up"])
def test_someone_else_who_may_be_meant_needs_the_users_choice(tracks, other):
    with pytest.raises(UnclearWalker, match=f"several people.*walker.*{other}.*--track"):
        choose_passes(tracks("walker", other))
    assert ids(choose_passes(tracks("walker", other), [other])) == [other]


def test_passes_come_in_order_and_a_botched_one_is_left_out(tracks, sdk):
    found = choose_passes(tracks("walker@400", "hidden@200", "walker", "scrap@700"), sdk=sdk)
    assert ids(found) == ["walker", "walker@400"]


@pytest.mark.parametrize("seed", range(5))
def test_passes_must_agree_unless_the_user_vouches(tracks, sdk, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    passes, person = tracks(*(f"walker@{200 * n}" for n in range(6))), rng.permutation(6) <= seed
    noise = rng.uniform(-1, 1, (6, 6))
    scores = MIN_AGREEMENT + np.where(person[:, None] == person, 3, -3) + noise + noise.T
    monkeypatch.setattr("gait_sdk.gallery.walker.same_person_scores", lambda sdk, walks: scores)
    with pytest.raises(UnclearWalker, match="look unlike") as refusal:
        choose_passes(passes, sdk=sdk)
    first = str(refusal.value).partition("look unlike")[0]
    assert [f"{name} " in first for name in ids(passes)] == list(person == person[0])
    assert choose_passes(passes) == passes
    scores = np.full((6, 6), MIN_AGREEMENT + 3)
    scores[0, 1] = scores[1, 0] = MIN_AGREEMENT - 2  # one odd pair does not outweigh the rest
    assert choose_passes(passes, sdk=sdk) == passes


def test_chosen_tracks_must_exist_and_be_one_person(tracks):
    assert ids(choose_passes(tracks("walker", "second@120"), ["second@120", "walker", "walker"])) == [
        "second@120",
        "walker",
    ]
    with pytest.raises(InputError, match="in view at once"):
        choose_passes(tracks("walker", "second"), ["walker", "second"])
    with pytest.raises(InputError, match="no track has the id 9; there are walker"):
        choose_passes(tracks("walker"), ["9"])


def test_a_gallery_takes_a_recordings_passes_by_the_same_rules(tracks, sdk, tmp_path):
    first, again, scrap, near = tracks("walker", "walker@200", "scrap@400", "near@500")
    again = replace(again, keypoints=again.keypoints[10:])
    with Gallery(tmp_path / "people.db", sdk) as gallery:
        with pytest.raises(UnclearWalker):
            gallery.enroll("Ana", [first, again, near])
        assert gallery.enroll("Ana", [first, again, scrap]) == 2


def test_real_walks_there_and_back_agree_and_two_peoples_often_do_not(shared, sdk):
    with np.load(shared / "data/sideview_train.npz") as data:
        walks = np.split(data["keypoints"], data["length"].cumsum()[:-1])
        people = [[walks[row] for row in np.flatnonzero(data["subject"] == who)] for who in np.unique(data["subject"])]

    def asks(*walks):
        try:
            choose_passes([PoseSequence(walk, 30, n, 5000 * n) for n, walk in enumerate(walks)], sdk=sdk)
        except UnclearWalker:
            return True
        return False

    assert np.mean([asks(*own) for own in people]) <= 0.1
    assert np.mean([asks(*own, other[0]) for own, other in pairwise(people)]) >= 0.35
