import pytest
import torch

from training.augment import detector
from training.rng import Rng


def side(pixels, view):
    return torch.full(pixels.shape[:2], float(view)).deg2rad().sin()


def test_jitter_is_about_as_large_as_asked(pixels):
    amount = torch.tensor([0.0, 3.0]).repeat(len(pixels) // 2)
    noise = detector.jitter(pixels, amount, Rng(0)) - pixels
    assert not noise[0::2].any()
    assert 1.5 < noise[1::2].std() < 6 and noise.mean().abs() < 0.3


def test_swaps_exchange_whole_limbs_and_move_no_joint(pixels):
    assert torch.equal(detector.swap_sides(pixels, 0, Rng(0)), pixels)
    result = detector.swap_sides(pixels, 1, Rng(0))
    swapped = (result != pixels).any(-1)
    assert swapped.any() and not swapped.all()
    assert torch.equal(result[swapped], pixels[:, :, detector.OTHER_SIDE][swapped])
    for limb in (slice(7, 11), slice(13, 17)):
        assert torch.equal(swapped[..., limb].any(-1), swapped[..., limb].all(-1))


@pytest.mark.parametrize(("view", "far"), [(0, []), (90, [8, 10]), (270, [7, 9])])
def test_only_the_far_arm_of_a_side_view_slides_and_towards_the_near_one(pixels, view, far):
    result = detector.hide_far_arm(pixels, side(pixels, view), 1, Rng(0))
    assert (result != pixels).any(dim=(0, 1, 3)).nonzero()[:, 0].tolist() == far
    before, after = ((clips[:, :, 9] - clips[:, :, 10]).norm(dim=-1) for clips in (pixels, result))
    assert (after <= before + 1e-3).all()


def test_a_short_clip_holds_its_last_pose_with_no_confidence(pixels):
    poses = torch.nn.functional.pad(pixels, (0, 1), value=1.0)
    assert detector.cut_short(poses, 0, Rng(0))[..., 2].all()
    for clip, whole in zip(detector.cut_short(poses, 1, Rng(0)), pixels, strict=True):
        kept = int(clip[:, 0, 2].sum())
        assert 0 < kept < len(whole) and torch.equal(clip[:kept, :, :2], whole[:kept])
        assert (clip[kept:, :, :2] == whole[kept - 1]).all() and not clip[kept:, :, 2].any()


def test_misplaced_joints_keep_part_of_their_error_through_the_clip(pixels):
    amount = torch.full([len(pixels)], 3.0)
    torch.testing.assert_close(detector.misplace(pixels, 0 * amount, Rng(0)), pixels)
    lasting, passing = ((err(pixels, amount, Rng(0)) - pixels).mean(1) for err in (detector.misplace, detector.jitter))
    assert lasting.std() > 1.3 * passing.std()


@pytest.mark.parametrize(("view", "far"), [(0, []), (90, [8, 10]), (270, [7, 9])])
def test_only_the_far_arm_of_a_side_view_is_guessed(pixels, view, far):
    every = torch.ones(len(pixels))
    result = detector.guess_far_arm(pixels, side(pixels, view), 5 * every, Rng(0))
    assert (result != pixels).any(dim=(0, 1, 3)).nonzero()[:, 0].tolist() == far
