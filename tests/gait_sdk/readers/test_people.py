import pytest

from gait_sdk import GaitError, read_poses
from gait_sdk.readers.people import find_walks


def test_walks_of_every_format_are_found_at_either_depth(tmp_path, save, any_format, poses):
    for place in ("Ana/walk10", "Ana/walk2", "Bo/door/walk1"):
        path = save(any_format, poses[:3])
        target = tmp_path / "people" / f"{place}{path.suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
    for clutter in (".DS_Store", "._walk2.json", "walk2.mp4", "README.txt"):
        (tmp_path / "people/Ana" / clutter).write_text("x")
    walks = find_walks(tmp_path / "people")
    assert [(walk.person, walk.view) for walk in walks] == [("Ana", None), ("Ana", None), ("Bo", "door")]
    assert "walk2" in str(walks[0].path.relative_to(tmp_path))
    assert [len(read_poses(walk.path, 30, (1920, 1080))[0]) for walk in walks] == [3, 3, 3]


def test_a_persons_folder_may_itself_hold_frames(tmp_path, save, poses):
    path = save("openpose", poses[:3])
    assert [(walk.person, walk.view, walk.path) for walk in find_walks(tmp_path)] == [("openpose", None, path)]


def test_a_wrong_folder_is_an_error(tmp_path):
    with pytest.raises(GaitError, match="holds no walks"):
        find_walks(tmp_path)
    with pytest.raises(GaitError, match="No such file"):
        find_walks(tmp_path / "typo")
