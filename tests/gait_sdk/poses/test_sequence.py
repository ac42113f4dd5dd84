import numpy as np
import pytest

from gait_sdk import GaitError, PoseSequence
from gait_sdk.poses.sequence import as_sequence


def test_a_sequence_owns_its_keypoints(walk):
    poses = walk()
    sequence = PoseSequence(poses, 30)
    poses[:] = 0
    np.testing.assert_array_equal(sequence.keypoints, walk())
    assert (len(sequence), sequence.seconds) == (120, 4)


def test_a_sequence_keeps_its_own_rate_and_an_array_needs_one(walk):
    assert as_sequence(PoseSequence(walk(), 25), fps=30).fps == 25
    with pytest.raises(GaitError, match="give fps"):
        as_sequence(walk())


@pytest.mark.parametrize("fps", [0, -30, np.nan, np.inf, "30", None, True, [30, 30]])
def test_a_bad_rate_is_refused(walk, fps):
    with pytest.raises(GaitError, match="fps"):
        PoseSequence(walk(), fps)


def test_coordinates_from_0_to_1_need_the_pictures_size(walk):
    shares = walk() / [1280, 720, 1]
    shares[:5, 15:, 1] = 2.5  # feet guessed far below the picture
    for poses in (shares, PoseSequence(shares, 30)):
        with pytest.raises(GaitError, match="image_size"):
            as_sequence(poses, 30)
        np.testing.assert_allclose(as_sequence(poses, 30, (1280, 720)).keypoints[5:], walk()[5:], rtol=1e-5)


def test_pixels_are_not_scaled_again(walk):
    np.testing.assert_array_equal(as_sequence(walk(), 30, (1280, 720)).keypoints, walk())


@pytest.mark.parametrize("size", [(0, 720), (1280,), 1280, "1280x720", (np.nan, 720), (16, 9)])
def test_a_bad_size_is_refused(walk, size):
    with pytest.raises(GaitError, match="image_size must be"):
        as_sequence(walk(), 30, size)


def test_none_and_masked_values_are_missing(walk):
    nested = walk().tolist()
    nested[4][9] = [None, None, None]
    masked = np.ma.array(walk())
    masked[4, 9] = np.ma.masked
    for poses in (nested, masked):
        assert np.argwhere(as_sequence(poses, 30).keypoints[..., 2] == 0).tolist() == [[4, 9]]


def test_depth_is_not_taken_for_confidence(walk):
    poses = walk()
    poses[..., 2] = np.linspace(-0.3, 0.3, 17)
    with pytest.raises(GaitError, match="not a confidence"):
        as_sequence(poses, 30)
