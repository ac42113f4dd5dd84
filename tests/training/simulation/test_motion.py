import numpy as np
import pytest
import torch

from gait_sdk import GaitError
from training.simulation.motion import load_motion

GOOD = {
    "joints_mm": np.arange(9 * 17 * 3, dtype=np.int16).reshape(9, 17, 3),
    "length": np.array([2, 3, 4]),
    "subject": np.array([7, 8, 7]),
    "recording": np.array([0, 0, 1]),
    "fps": 30,
}


def test_walks_are_in_metres_and_keep_their_frames_when_selected(tmp_path):
    np.savez(tmp_path / "set.npz", **GOOD)
    motion = load_motion(tmp_path / "set.npz")
    chosen = motion.select(motion.subject == 7)
    assert [len(walk) for walk in chosen.walks()] == [2, 4] and chosen.recording.tolist() == [0, 1]
    torch.testing.assert_close(chosen.walks()[1], torch.tensor(GOOD["joints_mm"][5:]) / 1000)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"length": np.array([1, 4, 4])}, "2 or more"),
        ({"length": np.array([2, 3, 5])}, "frames, 17, 3"),
        ({"subject": np.array([7])}, "per walk"),
        ({"joints_mm": np.full((9, 17, 3), np.nan)}, "finite"),
        ({"fps": 0}, "above 0"),
        ({"subject": np.array([7, None, 7])}, "not a set of 3D walks"),
    ],
)
def test_a_bad_set_is_named_with_its_fault(tmp_path, change, cause):
    np.savez(tmp_path / "set.npz", **GOOD | change)
    with pytest.raises(GaitError, match=rf"set\.npz.*{cause}"):
        load_motion(tmp_path / "set.npz")
