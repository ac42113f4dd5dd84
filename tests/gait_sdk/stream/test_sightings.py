import numpy as np

from gait_sdk.stream.sightings import Sighting, even_walk


def recorded(times, poses):
    return even_walk(list(map(Sighting, times, poses)))


def test_a_gap_is_time_that_passed_and_no_walking_is_invented(walk):
    frames = np.r_[0:40, 70:120]
    expected = walk()
    expected[40:70] = 0
    np.testing.assert_array_equal(recorded(frames / 30, walk()[frames]).keypoints, expected)


def test_a_missing_joint_is_not_blended_with_its_neighbours_in_time():
    poses = np.full((50, 17, 3), 100, np.float32)
    poses[::4, 15] = 0
    keypoints = recorded(np.cumsum(np.random.default_rng(0).uniform(0.02, 0.08, 50)), poses).keypoints
    assert set(keypoints[:, 15, 0].round(2)) == {0, 100}
