import numpy as np

from gait_sdk import PoseSequence
from gait_sdk.matching.lookalikes import COUNT, lookalike_distances, lookalikes


def test_lookalikes_keep_the_place_and_change_the_body_a_little(walk):
    clip = walk()
    others = lookalikes(clip)
    moved = np.linalg.norm(others - clip, axis=-1).mean((1, 2)) / np.ptp(clip[0, :, 1])
    assert others.shape == (COUNT, *clip.shape) and ((moved > 0.005) & (moved < 0.06)).all()
    np.testing.assert_allclose(others[:, :, 11:13].mean(2) - clip[:, 11:13].mean(1), 0, atol=1e-3)


def test_their_distance_ignores_the_picture_and_the_batch(sdk, walk):
    clip = walk()
    zoomed = clip * np.float32([2, 2, 1]) + np.float32([50, 90, 0])
    together = lookalike_distances(sdk, [PoseSequence(clip, 30), PoseSequence(zoomed, 30)])
    np.testing.assert_allclose(together, lookalike_distances(sdk, [PoseSequence(clip, 30)])[0], atol=0.01)
