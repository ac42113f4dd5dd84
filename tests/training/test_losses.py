import math

import pytest
import torch

from training import losses


def test_the_contrastive_loss_matches_its_formula():
    features = torch.nn.functional.normalize(torch.randn(7, 5, generator=torch.Generator().manual_seed(0)))
    labels = [0, 0, 0, 1, 1, 2, 3]
    terms = []
    for i in range(5):
        shares = {j: math.exp(features[i] @ features[j] / 0.1) for j in range(7) if j != i}
        own = [-math.log(share / sum(shares.values())) for j, share in shares.items() if labels[j] == labels[i]]
        terms.append(sum(own) / len(own))
    assert losses.supervised_contrastive(features, torch.tensor(labels), 0.1) == pytest.approx(sum(terms) / 5, 1e-5)


def test_a_batch_without_positives_gives_zero():
    assert losses.supervised_contrastive(torch.eye(3), torch.arange(3), 0.01) == 0


def test_the_identity_loss_vanishes_for_an_inverse_and_keeps_a_finite_gradient():
    there = torch.diag(torch.tensor([-2.0, 1, 1]))[None].requires_grad_()
    loss = losses.identity(there, there.detach().inverse())
    loss.sum().backward()
    assert loss == 0 and there.grad.isfinite().all()
    assert losses.identity(there, there) == 3


def test_the_joint_error_counts_a_lasting_error_twice_and_leaves_padding_out():
    truth = torch.zeros(1, 1, 2, 17, 4)
    pose = truth + torch.tensor([[3.0, 3, 90, 90], [4, -4, 90, 90]])[:, None]
    assert losses.joint_error(pose, truth, torch.tensor([[[1.0, 1, 0, 0]]])) == pytest.approx(5)
