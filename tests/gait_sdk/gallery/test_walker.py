import pytest

from gait_sdk import GaitError, PoseSequence
from gait_sdk.gallery.walker import choose_walker


@pytest.fixture
def tracks(walks):
    walk = walks["Ana"][2]
    hidden = walk.keypoints.copy()
    hidden[:, 13:] = 0
    poses = {
        "walker": walk.keypoints,
        "second": walks["Ben"][2].keypoints,
        "standing": walk.keypoints[[0] * 400],
        "scrap": walk.keypoints[:5],
        "hidden": hidden,
    }
    return lambda *names: [PoseSequence(poses[name], walk.fps, name) for name in names]


def test_bystanders_and_scraps_are_passed_over(tracks):
    assert choose_walker(tracks("standing", "walker", "scrap")).track_id == "walker"


@pytest.mark.parametrize("rival", ["second", "hidden"])
def test_a_rival_needs_the_users_choice(tracks, rival):
    with pytest.raises(GaitError, match=f"several people.*walker.*{rival}"):
        choose_walker(tracks("walker", rival))
    assert choose_walker(tracks("walker", rival), rival).track_id == rival


def test_an_unknown_id_lists_the_real_ones(tracks):
    with pytest.raises(GaitError, match="no track has the id 9; there are walker"):
        choose_walker(tracks("walker"), "9")
