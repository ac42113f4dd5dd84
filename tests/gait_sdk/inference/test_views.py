import shutil

import numpy as np
import pytest

from gait_sdk import GaitError, GaitSDK


@pytest.mark.parametrize(("seconds", "fps"), [(0.5, 30), (2, 30), (7, 30), (4, 15), (4, 10)])
def test_views_line_up_with_the_walks_own_frames(toy_sdk, walk, seconds, fps):
    poses = walk(seconds=seconds, fps=fps)
    np.testing.assert_allclose(toy_sdk.generate_views(poses, fps), [poses[..., :2], -poses[..., :2]], atol=0.01)


def test_a_faster_walk_keeps_its_length(toy_sdk, walk):
    poses = walk(fps=50)
    assert np.abs(toy_sdk.generate_views(poses, 50)[0] - poses[..., :2]).mean() < 2


def test_dropped_frames_repeat_a_neighbour(toy_sdk, walk):
    poses = walk()
    poses[:10] = poses[50:80] = poses[110:] = np.nan
    frames = [10] * 10 + list(range(10, 50)) + [49] * 30 + list(range(80, 110)) + [109] * 10
    np.testing.assert_allclose(toy_sdk.generate_views(poses)[0], poses[frames, :, :2], atol=0.01)


def test_the_generator_is_opened_on_first_use_and_must_match(write_toy_model, toy_model, tmp_path, walk):
    path = write_toy_model(tmp_path, seed=1)
    path.with_stem("generator").unlink()
    sdk = GaitSDK(path)
    with pytest.raises(GaitError, match=r"generator\.onnx does not exist"):
        sdk.generate_views(walk())
    shutil.copy(toy_model.with_stem("generator"), tmp_path)
    with pytest.raises(GaitError, match="fingerprint"):
        sdk.generate_views(walk())


def test_a_batch_is_refused(toy_sdk, walk):
    with pytest.raises(GaitError, match="one walk at a time"):
        toy_sdk.generate_views([walk(), walk()])
