import numpy as np
import pytest

from gait_sdk import PoseSequence
from gait_sdk.gallery.intake import as_probe
from gait_sdk.matching.lookalikes import COUNT, SLOW_CROWDING, lookalike_distances, lookalikes, slow_crowding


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


@pytest.mark.parametrize("view", [0, 45, 90])
def test_a_walk_at_half_its_frame_rate_counts_as_crowded(sdk, walk, view):
    right, halved = (PoseSequence(walk(view=view), fps) for fps in (30, 15))
    assert (slow_crowding(right), slow_crowding(halved)) == (0, SLOW_CROWDING)
    probe = as_probe(sdk, halved, None, None, None)
    assert probe.lookalikes == pytest.approx(lookalike_distances(sdk, [halved])[0] - SLOW_CROWDING, abs=1e-3)
