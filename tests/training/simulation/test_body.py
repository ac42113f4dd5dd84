import torch
from hypothesis import given
from hypothesis import strategies as st

from training.rng import Rng
from training.simulation import body
from training.simulation.walkers import Walkers

FPS = 30
SECONDS = torch.arange(4 * FPS)[None] / FPS


def play(people, takes, seed=0, **drift):
    return Walkers.draw(people, takes, Rng(seed), **drift).play(SECONDS.expand(people * takes, -1))


@given(st.integers(0, 2**32))
def test_any_walker_is_upright_on_the_floor_with_rigid_and_even_limbs(seed):
    bones = play(2, 1, seed)
    joints, lengths = body.to_joints(bones), body.lengths(bones)
    torch.testing.assert_close(body.to_bones(joints), bones, atol=1e-5, rtol=0)
    torch.testing.assert_close(lengths, lengths[:, :1, body.TWIN].expand_as(lengths))
    height, right = joints[..., 1], joints[..., 2]
    assert height[..., 15:].amin(-1).std() < 1e-5
    for above, below in ((0, 5), (5, 11), (11, 13), (13, 15)):
        assert (height[..., above] > height[..., below]).all()
    assert (right[..., [6, 12]] > right[..., [5, 11]]).all()


def test_people_walk_at_a_human_pace_with_each_arm_against_its_leg():
    joints = body.to_joints(play(32, 1))
    legs, arms = (joints[:, :, left, 0] - joints[:, :, left + 1, 0] for left in (15, 9))
    steps_per_second = (legs.sign().diff() != 0).sum(1) / 4
    assert 1.5 < steps_per_second.mean() < 2.2
    assert ((legs * arms).mean(1) < 0).all()
    assert 0.9 < body.ground_speed(joints, FPS).mean() < 1.7


def test_a_persons_takes_share_a_build_and_differ_less_than_people_do():
    walkers = Walkers.draw(40, 2, Rng(0))
    lengths, traits = walkers.lengths.unflatten(0, (40, 2)), walkers.traits.unflatten(0, (40, 2))
    assert torch.equal(lengths[:, 0], lengths[:, 1]) and (lengths[:, 0].std(0) > 0).all()
    within, between = ((traits[:, 0] - other).abs().mean(0) for other in (traits[:, 1], traits[:, 1].roll(1, 0)))
    assert (within > 0).all() and (within < between).all()
    assert torch.equal(*play(1, 2, drift=0))
