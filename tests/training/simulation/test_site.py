import numpy as np
import pytest

from gait_sdk.matching.quality import assess
from training.simulation.site import simulate_site


@pytest.fixture(scope="module")
def site():
    return simulate_site(people=8, cameras=3, days=2, walks=2, seed=0)


def test_everyone_passes_every_camera_each_day_in_the_picture(site):
    assert (np.unique(np.c_[site.person, site.day, site.camera], axis=0, return_counts=True)[1] == 2).sum() == 48
    for walk in site.walks:
        assert 2 <= len(walk) / walk.fps <= 6 and assess(walk).usable
        assert (walk.keypoints >= 0).all() and (walk.keypoints <= [1280, 720, 1]).all()


def test_a_seed_gives_one_site(site):
    same, other = (simulate_site(8, 3, 2, 2, seed).walks[-1].keypoints for seed in (0, 1))
    assert np.array_equal(same, site.walks[-1].keypoints) and not np.array_equal(other, same)


def test_cameras_are_fixed_so_the_place_of_the_feet_tells_a_persons_size(site):
    sizes = np.zeros((3, 8))
    for camera in range(3):
        rows = np.flatnonzero(site.camera == camera)
        poses = [site.walks[row].keypoints[..., :2] for row in rows]
        person, poses = np.repeat(site.person[rows], list(map(len, poses))), np.concatenate(poses)
        x, y = poses[:, 15:].mean(1).T / 500
        size = np.log(np.linalg.norm(poses[:, 5:7].mean(1) - poses[:, 15:].mean(1), axis=1))
        sizes[camera] = np.linalg.lstsq(np.c_[np.eye(8)[person], x, y, x * x, x * y, y * y], size, rcond=None)[0][:8]
    assert np.corrcoef(sizes).min() > 0.8
