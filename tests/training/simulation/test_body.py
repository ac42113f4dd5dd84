import json

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from training.rng import Rng
from training.simulation import body, population
from training.simulation.angles import to_angles, to_directions
from training.simulation.fit_population import fit
from training.simulation.walkers import Walkers

FPS = 30
SECONDS = torch.arange(4 * FPS)[None] / FPS


def play(people, seed=0):
    rng = Rng(seed)
    return Walkers.draw(people, rng, ages=0.1).play(SECONDS.expand(people, -1), rng)


@given(st.integers(0, 2**32))
def test_any_walker_is_upright_on_the_floor_with_rigid_and_even_limbs(seed):
    bones = play(2, seed)
    joints, lengths = body.to_joints(bones), body.lengths(bones)
    torch.testing.assert_close(body.to_bones(joints), bones, atol=1e-5, rtol=0)
    torch.testing.assert_close(lengths, lengths[:, :1, body.TWIN].expand_as(lengths))
    height, right = joints[..., 1], joints[..., 2]
    assert height[..., 15:].amin(-1).std() < 1e-5
    for above, below in ((0, 5), (5, 11), (11, 13), (13, 15)):
        assert (height[..., above] > height[..., below]).all()
    assert (right[..., [6, 12]] > right[..., [5, 11]]).all()


def test_people_walk_at_a_human_pace_with_each_arm_against_its_leg():
    joints = body.to_joints(play(32))
    legs, arms = (joints[:, :, left, 0] - joints[:, :, left + 1, 0] for left in (15, 9))
    steps_per_second = (legs.sign().diff() != 0).sum(1) / 4
    assert 1.5 < steps_per_second.mean() < 2.2
    assert ((legs * (arms - arms.mean(1, keepdim=True))).mean(1) < 0).all()
    assert 0.9 < body.ground_speed(joints, FPS).mean() < 1.7


def test_a_persons_takes_share_a_build_and_differ_less_than_people_do():
    rng = Rng(0)
    walkers = Walkers.draw(100, rng).varied(2, 0.35, rng)
    first, second = walkers[::2], walkers[1::2]
    assert torch.equal(first.lengths, second.lengths) and (first.lengths.std(0) > 0).all()
    within, between = ((first.manner - other).abs().mean(0) for other in (second.manner, second.manner.roll(1, 0)))
    assert ((within > 0) == (between > 0)).all() and (within <= 0.6 * between).all()


def test_children_are_small_with_large_heads_and_quick_steps():
    adults, children = (Walkers.draw(200, Rng(0), ages) for ages in (0, 1))
    size = children.lengths.mean(0) / adults.lengths.mean(0)
    assert size[body.LEGS].max() < 0.8 < size[body.EARS]
    assert children.steps_per_second().mean() > 1.1 * adults.steps_per_second().mean()


def test_going_faster_takes_quicker_and_longer_steps():
    usual = Walkers.draw(20, Rng(0))
    fast = usual.paced(torch.full([20], 0.3))
    slow_speed, speed = (body.ground_speed(body.to_joints(w.play(SECONDS.expand(20, -1))), FPS) for w in (usual, fast))
    assert 1.1 < (fast.steps_per_second() / usual.steps_per_second()).mean() < (speed / slow_speed).mean() < 1.45


@given(st.integers(0, 2**32))
def test_angles_and_bones_convert_both_ways(seed):
    bones = play(2, seed)
    limbs = slice(body.ARMS.start, None)
    again = to_directions(to_angles(bones))
    torch.testing.assert_close(again[:, :, :5], (bones / body.lengths(bones))[:, :, :5], atol=2e-3, rtol=0)
    torch.testing.assert_close(again[:, :, limbs], (bones / body.lengths(bones))[:, :, limbs], atol=2e-3, rtol=0)


def test_the_kept_figures_are_those_that_the_free_data_gives(shared):
    kept = json.loads(population.FILE.read_text())
    for name, values in fit(shared / "data" / "free").items():
        np.testing.assert_allclose(kept[name], values, atol=0.011 if name == "loadings" else 1e-3)
