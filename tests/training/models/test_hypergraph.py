import numpy as np
import pytest
import torch

from training.models.hypergraph import EDGES, SpatialConv, hypergraph_operator


def equation(level):
    """D^-½ H B^-1 Hᵀ D^-½, with D the joints' degrees and B the edges'."""
    H = np.zeros((17, len(EDGES[level])))
    for edge, joints in enumerate(EDGES[level]):
        H[list(joints), edge] = 1
    D, B = np.diag(H.sum(1)), np.diag(H.sum(0))
    root = np.linalg.inv(np.sqrt(D))
    return root @ H @ np.linalg.inv(B) @ H.T @ root


@pytest.mark.parametrize("level", EDGES)
def test_each_operator_is_the_equations(level):
    np.testing.assert_allclose(hypergraph_operator(level), equation(level), atol=1e-6)


def test_the_part_level_by_hand():
    """A wrist is in one edge of three joints, and its shoulder also in the torso's."""
    wrist = np.zeros(17)
    wrist[[9, 7, 5]] = 1 / 3, 1 / 3, 1 / 3 / 2**0.5
    np.testing.assert_allclose(hypergraph_operator("part")[9], wrist, atol=1e-6)


@pytest.mark.parametrize("levels", [("part",), tuple(EDGES)])
def test_the_layer_is_the_mean_over_levels_of_relu_of_a_x_w(levels):
    torch.manual_seed(0)
    layer, x = SpatialConv(3, 5, levels).eval().requires_grad_(False), torch.randn(2, 3, 17, 4)
    weights = layer.mix.weight.reshape(len(levels), 5, 3).mT.numpy()  # a new batch norm changes nothing
    X = x.permute(0, 3, 2, 1).numpy()
    expected = np.mean([np.maximum(equation(level) @ X @ W, 0) for level, W in zip(levels, weights, strict=True)], 0)
    np.testing.assert_allclose(layer(x).permute(0, 3, 2, 1), expected, atol=1e-4)
