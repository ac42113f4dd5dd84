import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare.windows import cut_windows, join_windows, window_starts


def test_a_short_walk_is_padded_with_its_last_pose_at_confidence_0(walk):
    poses = walk(seconds=1)
    (clip,) = cut_windows(poses, Preparation())
    np.testing.assert_array_equal(clip[:30], poses)
    assert (clip[30:] == poses[-1] * [1, 1, 0]).all()


@given(frames=st.integers(60, 2000))
def test_windows_cover_the_walk_and_overlap_by_half(frames):
    starts = window_starts(frames, 60)
    assert (starts[0], starts[-1]) == (0, frames - 60)
    assert all(0 < hop <= 30 for hop in np.diff(starts))


@given(frames=st.integers(1, 300), window=st.integers(2, 61))
def test_joining_undoes_cutting(frames, window):
    poses = np.random.default_rng(frames).random((frames, 17, 3), np.float32)
    joined = np.zeros_like(poses)
    join_windows(cut_windows(poses, Preparation(window=window)), joined, window)
    np.testing.assert_allclose(joined, poses, rtol=1e-5)
