import torch

from training.augment import everyday
from training.rng import Rng
from training.simulation import body


def test_busy_hands_still_one_arm_or_both_for_a_whole_day_and_nothing_else(bones):
    original = bones.clone()
    assert torch.equal(everyday.busy_hands(bones, 0, 2, Rng(0)), original)
    loaded = everyday.busy_hands(bones, 1, 2, Rng(0))
    assert torch.equal(bones, original)
    torch.testing.assert_close(body.lengths(loaded), body.lengths(bones))
    changed = (loaded != bones).any(dim=(1, 3))
    assert torch.equal(changed[::2], changed[1::2])
    assert {tuple(row.nonzero()[:, 0].tolist()) for row in changed} == {(6, 8), (7, 9), (6, 7, 8, 9)}
    assert (loaded[..., 0].std(1) < bones[..., 0].std(1))[changed].all()


def test_someone_who_stops_stands_with_their_feet_together(bones):
    unchanged, moving = everyday.stop(bones, 0, 30, Rng(0))
    assert torch.equal(unchanged, bones) and (moving == 1).all()
    slowed, moving = everyday.stop(bones, 1, 30, Rng(0))
    ankles = body.to_joints(slowed)[:, :, 15:, 0]
    assert (moving == 0).any() and ankles.diff()[moving == 0].abs().max() < 0.06
    torch.testing.assert_close(body.lengths(slowed), body.lengths(bones))
