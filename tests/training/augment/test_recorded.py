import numpy as np
import torch

from training.augment.recorded import MotionBank, retarget
from training.rng import Rng
from training.simulation import body
from training.simulation.motion import Motion

CPU = torch.device("cpu")


def recorded(bones, subject, fps=30.0):
    length = np.full(len(bones), bones.shape[1])
    return Motion(body.to_joints(bones).flatten(0, 1), length, np.array(subject), np.zeros(len(bones)), fps)


def test_a_persons_takes_come_from_one_walker_even_where_sets_share_an_id(bones):
    bank = MotionBank([recorded(bones[:4], [5, 6, 5, 6]), recorded(bones[4:6], [5, 5])], CPU)
    walker = torch.tensor([0, 1, 0, 1, 2, 2])[bank.pick(12, 8, Rng(0))].view(12, 8)
    assert (walker == walker[:, :1]).all() and set(walker[:, 0].tolist()) == {0, 1, 2}


def test_playing_follows_the_recordings_rate_and_never_runs_into_the_next_walk(bones):
    bank = MotionBank([recorded(bones[:2], [0, 1], fps=15.0)], CPU)
    played = bank.play(torch.tensor([0, 1]), torch.arange(150).expand(2, -1) / 30, Rng(0))
    torch.testing.assert_close(played[:, :120:2], bones[:2], atol=1e-3, rtol=0)
    torch.testing.assert_close(played[:, 1], bones[:2, :2].mean(1), atol=1e-3, rtol=0)
    torch.testing.assert_close(played[:, -1], bones[:2, -1], atol=1e-3, rtol=0)


def test_retargeting_removes_a_sensors_proportions_and_keeps_who_is_who(bones):
    distorted = bones.clone()
    distorted[:, :, body.THIGHS] *= 1.3
    distorted[:, :, body.SHOULDERS] *= 0.5
    moved = retarget(recorded(distorted, range(len(bones))))
    before, after = (
        body.lengths(walks).mean(1)[..., 0] for walks in (distorted, body.to_bones(torch.stack(moved.walks())))
    )
    torch.testing.assert_close(after.mean(0), torch.tensor(body.TYPICAL_LENGTHS), rtol=0.06, atol=0)
    thigh = body.THIGHS.start
    assert torch.stack([before[:, thigh], after[:, thigh]]).corrcoef()[0, 1] > 0.95


def test_retargeting_brings_a_slow_set_to_the_usual_cadence(bones):
    usual, slow = (retarget(recorded(bones, range(len(bones)), fps)).fps for fps in (30.0, 22.0))
    assert abs(slow / usual - 1) < 0.05
