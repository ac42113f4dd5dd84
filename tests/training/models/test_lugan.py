import torch
from hypothesis import given
from hypothesis import strategies as st

from training.models.lugan import DIAGONAL_FLOOR, Compose, Transforms, project

# -1 cancels the identity that the outputs are added to, which is the worst case for the diagonal.
entries = st.one_of(st.floats(-2, 2, width=32), st.sampled_from([-1.0, 0.0, -1 - 1e-7, -1 - DIAGONAL_FLOOR]))
outputs = st.lists(entries, min_size=18, max_size=18).map(lambda values: torch.tensor(values).view(2, 3, 3))


@given(outputs)
def test_q_has_full_rank_whatever_the_network_says(raw):
    diagonals = (raw.diagonal(dim1=1, dim2=2) + 1).abs() + DIAGONAL_FLOOR
    q = Compose(lu=True)(raw).double()
    assert torch.linalg.matrix_rank(q) == 3
    # Rounding Q to fp32 moves its determinant by at most about this much.
    rounding = 1e-6 * torch.linalg.svdvals(q)[:2].prod() * 30
    assert abs(q.det().abs() - diagonals.double().prod()) <= rounding


def test_a_direct_q_can_be_singular_where_l_times_u_cannot():
    raw = -torch.eye(3).expand(2, 3, 3)
    assert torch.linalg.matrix_rank(Compose(lu=True)(raw)) == 3
    assert torch.linalg.matrix_rank(Compose(lu=False)(raw / 2)) == 0


@given(outputs)
def test_the_division_is_guarded_and_stays_fp32(raw):
    pose = torch.linspace(-2, 2, 2 * 17 * 3).view(1, 2, 17, 3)
    with torch.autocast("cpu", torch.float16):
        views = project(Compose(lu=True)(raw.half())[None, None], pose)
    assert views.dtype == torch.float32 and views.isfinite().all()


@given(st.lists(entries, min_size=32, max_size=32))
def test_the_4_by_4_q_has_full_rank_too(values):
    raw = torch.tensor(values).view(2, 4, 4).double()
    pivots = (1 + DIAGONAL_FLOOR) * ((raw[1].diagonal() + 1).abs() + DIAGONAL_FLOOR)
    q = Compose(lu=True, size=4)(raw).double()
    assert abs(q.det().abs() - pivots.prod()) <= 3e-5 * torch.linalg.svdvals(q)[:3].prod()


def test_offsets_are_interpolated_to_every_frame():
    offsets = torch.tensor([0.0, 4, 0]).expand(1, 3, 17, 3)
    every = Transforms(torch.eye(4)[None, None], offsets, step=2).at_every_frame(11, 2)
    assert every.draw(torch.zeros(1, 2, 17, 11))[0, 0, 0, 0].tolist() == [0, 1, 2, 3, 4, 3, 2, 1, 0, 0, 0]
