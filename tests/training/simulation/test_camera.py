from dataclasses import replace

import pytest
import torch

from training.rng import Rng
from training.simulation.camera import Cameras
from training.simulation.studio import simulate_motion

FPS = 30


def film(view, seconds=2.0, **changes):
    camera = replace(Cameras.level(torch.tensor([view])), **{k: torch.tensor([v]) for k, v in changes.items()})
    return camera.film(simulate_motion(1, seconds, FPS, Rng(0)), FPS)[0]


def torso(pixels):
    return pixels[:, 11, 1] - pixels[:, 5, 1]


@pytest.mark.parametrize(("view", "sign"), [(0, 1), (180, -1)])
def test_at_0_degrees_the_walker_faces_the_camera_and_comes_nearer(view, sign):
    pixels = film(view)
    assert (torso(pixels) > 0).all()  # y is down
    assert sign * (torso(pixels)[-1] - torso(pixels)[0]) > 0
    assert (sign * (pixels[:, 5, 0] - pixels[:, 6, 0]) > 0).all()  # facing us, the left shoulder is on our right


@pytest.mark.parametrize(("view", "sign"), [(90, -1), (270, 1)])
def test_from_the_side_the_walker_follows_their_nose(view, sign):
    x = film(view)[..., 0]
    assert sign * (x[-1, 11] - x[0, 11]) > 100
    assert (sign * (x[:, 0] - x[:, 3:5].mean(1)) > 0).all()


def test_zoom_scales_the_picture_and_roll_turns_it():
    plain = film(45, focal=500.0)
    torch.testing.assert_close(torso(film(45, focal=1000.0)), 2 * torso(plain), atol=0.01, rtol=0)
    rolled = film(45, focal=500.0, roll=90.0)
    torch.testing.assert_close(rolled[:, 11, 0] - rolled[:, 5, 0], torso(plain), atol=0.01, rtol=0)


def test_a_long_walk_never_reaches_the_camera():
    size = torso(film(0, seconds=60.0))
    assert size.max() < 7 * size.min()


def test_random_cameras_stand_all_round_and_see_an_upright_walker():
    cameras = Cameras.anywhere(200, Rng(0))
    pixels = cameras.film(simulate_motion(200, 1.0, FPS, Rng(1)), FPS)
    assert (cameras.view.histc(4, 0, 360) > 20).all()
    assert pixels.isfinite().all() and (pixels[:, :, 0, 1] < pixels[:, :, 15, 1]).all()


def test_a_walker_who_turns_left_shows_the_camera_another_side():
    camera = replace(Cameras.level(torch.tensor([0.0]), distance=50), turn=torch.tensor([90.0]))
    assert camera.path(60, FPS).view[0, [0, 30]].rad2deg().tolist() == pytest.approx([90, 0], abs=2)
    gaze = (x := film(0, turn=90.0)[..., 0])[:, 0] - x[:, 3:5].mean(1)
    assert gaze[0] < -5 and gaze[-1] > 5


def test_a_wide_lens_shrinks_someone_at_the_edge_of_the_picture():
    middle, edge = (torso(film(90, pan=pan, distortion=0.3)) / torso(film(90, pan=pan)) for pan in (0.0, 35.0))
    assert middle.mean() > 0.98 and edge.mean() < 0.92
