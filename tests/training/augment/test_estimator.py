import torch

from training.augment.estimator import Estimators, joint_offsets
from training.augment.recipe import Recipe
from training.rng import Rng
from training.simulation.body import to_joints
from training.simulation.camera import Cameras

FLAWLESS = dict.fromkeys(
    ["convention", "view_bias", "jitter", "swaps", "hidden_arm", "far_arm", "faceless", "missing"], 0
)


def errors(bones, view, **faults):
    """One estimator's offsets in pixels, and its confidences."""
    recipe, joints, count = Recipe(**FLAWLESS | faults), to_joints(bones), len(bones)
    cameras, moving = Cameras.level(torch.full([count], view)), torch.ones(joints.shape[:2])
    estimator = Estimators.draw(1, recipe, Rng(0))[torch.zeros(count).long()]
    seen = estimator.keypoints(joints, cameras, moving, 30, recipe, Rng(1))
    return seen[..., :2] - cameras.film(joints, 30), seen[..., 2]


def test_offsets_are_mirrored():
    offsets = joint_offsets(50, Rng(0))
    assert torch.equal(offsets[:, 1::2], offsets[:, 2::2] * torch.tensor([1, 1, -1])) and 0.7 < offsets.std() < 1.5


def test_an_estimator_misplaces_everyone_alike_and_by_the_view(bones):
    assert errors(bones, 90.0)[0].abs().max() < 1e-3
    front, side = (errors(bones, view, view_bias=0.01)[0][..., 1].mean(1) for view in (0.0, 90.0))
    assert side.std(0).mean() < 0.2 * (front - side).abs().mean()


def test_only_faces_and_arms_go_missing(bones):
    missing = errors(bones, 45.0, missing=1)[1] == 0
    assert missing.any(dim=(1, 2)).all()
    assert missing.any(dim=(0, 1)).nonzero()[:, 0].tolist() == [0, 1, 2, 3, 4, 7, 8, 9, 10]


def test_some_estimators_give_no_face_points_that_the_camera_cannot_see(bones):
    given = {view: errors(bones, view, part_face=1)[1][0, 30, :5].bool().tolist() for view in (0.0, 90.0, 180.0)}
    assert given == {0.0: [1, 1, 1, 1, 1], 90.0: [1, 1, 0, 1, 0], 180.0: [0, 0, 0, 1, 1]}
