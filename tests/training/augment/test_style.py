import torch

from training.augment.style import Style
from training.rng import Rng
from training.simulation import body


def test_no_change_of_style_changes_nothing(bones):
    torch.testing.assert_close(Style.draw(len(bones), Rng(0), build=0, manner=0).apply(bones), bones)


def test_build_changes_lengths_alike_on_both_sides_and_manner_changes_directions(bones):
    lengths = body.lengths(bones)
    built = Style.draw(len(bones), Rng(0), build=1, manner=0).apply(bones)
    torch.testing.assert_close(built / body.lengths(built), bones / lengths)
    torch.testing.assert_close(body.lengths(built), body.lengths(built)[:, :, body.TWIN])
    assert 0.005 < (body.lengths(built) / lengths).std() < 0.2

    mannered = Style.draw(len(bones), Rng(0), build=0, manner=1).apply(bones)
    torch.testing.assert_close(body.lengths(mannered), lengths)
    assert (mannered - bones).abs().max() > 0.01


def test_a_style_is_shared_by_a_persons_clips_and_styles_add_up():
    style = Style.draw(3, Rng(0), build=1, manner=1, repeat=2)
    assert torch.equal(style.posture[0::2], style.posture[1::2]) and len(style.rate.unique()) == 3
    both = style + Style.paced(torch.full([6], 0.1))
    torch.testing.assert_close((both.rate, both.length), (style.rate + 0.1, style.length))


def test_hurrying_swings_arms_and_legs_further(bones):
    hurried = Style.paced(torch.full([len(bones)], 0.1)).apply(bones)
    for limb in (body.UPPER_ARMS, body.THIGHS):
        assert (hurried[:, :, limb, 0].std(1) > bones[:, :, limb, 0].std(1)).all()
