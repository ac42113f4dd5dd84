import numpy as np
import pytest

from gait_sdk import GaitError
from gait_sdk.readers.numbering import number_frames, split_restarts


@pytest.mark.parametrize(
    "pattern", ["{}", "{}.0", "{}.jpg", "cam1/f{:06}.JP2", "clip.mp4_{}", "f{}_cam1.png", "v2_{}_keypoints.json"]
)
def test_frames_of_one_video(pattern):
    videos, numbers, _ = number_frames([pattern.format(number) for number in (10, 9, 100)])
    assert list(numbers) == [10, 9, 100]
    assert len(set(videos)) <= 1


def test_roboflows_hash_is_no_number():
    assert list(number_frames([f"walk_mp4-{n}_jpg.rf.{7**n:032x}.txt" for n in (10, 9)])[1]) == [10, 9]


def test_folders_are_separate_videos():
    assert number_frames(["001/1.jpg", "002/1.jpg"])[0] == ["001/", "002/"]


@pytest.mark.parametrize("label", ["left.jpg", "1.5", "-1", "1e30"])
def test_labels_that_are_no_frame_numbers(label):
    with pytest.raises(GaitError, match=label):
        number_frames(["1", label])


@pytest.mark.parametrize(
    ("frames", "parts"),
    [
        (np.repeat(sorted(range(200), key=str), 3), 1),
        (np.random.default_rng(0).permutation(np.arange(200).repeat(3)), 1),
        (np.tile(np.arange(50).repeat(2), 3), 3),
    ],
)
def test_only_a_repeat_of_the_numbering_is_a_new_video(frames, parts):
    assert len(list(split_restarts(frames))) == parts
