import numpy as np

from gait_sdk.prepare.resampling import resample


def test_legs_that_change_sides_are_not_blended():
    frames = np.ones((6, 17, 3), np.float32)
    frames[:, :, 1] = np.arange(6)[:, None]
    frames[:, 13::2, 0], frames[:, 14::2, 0] = 100, 140
    frames[3:, 13:] = frames[3:, [14, 13, 16, 15]]
    resampled = resample(frames, 0.4)
    np.testing.assert_allclose(np.abs(resampled[:, 15, 0] - resampled[:, 16, 0]), 40, rtol=1e-5)
    np.testing.assert_allclose(resampled[:9, 0, 1], [0, 0.4, 0.8, 1.2, 1.6, 2, 2, 3, 3.2], atol=1e-5)
