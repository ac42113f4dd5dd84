import torch

from training import losses
from training.fit.batches import Batches
from training.fit.distributed import DistributedContext
from training.fit.lugan import LuganStage
from training.fit.recognizer import RecognizerStage
from training.fit.settings import Choices
from training.fit.starting import new_model
from training.models.lugan import project
from training.rng import Rng


def stage_of(kind, choices):
    settings, context = choices.settings([]), DistributedContext(torch.device("cpu"))
    batches, model = Batches([], settings.config.preparation, settings.recipe, context.device), new_model(settings)
    return model, kind(model, batches, settings.schedule, 0, context)


def test_lugan_comes_nearer_to_the_true_view_than_the_unchanged_walk():
    model, stage = stage_of(LuganStage, Choices(lugan_steps=50, people=16, window=24, views=(0.0, 90.0)))
    for step in range(stage.steps):
        stage.step(step)
    pairs = stage.pairs.batch(Choices().schedule().lugan, Rng(99))
    body = model.eval().normalise(pairs.source)
    truth = project(stage.cameras.expand(len(body.pose), -1, -1, -1), pairs.solid[..., ::4])
    generated, unchanged = model.generator(body).draw(body.pose), body.pose[:, None, ..., ::2]
    errors = [losses.joint_error(views, truth, body.weight[..., ::2]).mean() for views in (generated, unchanged)]
    assert errors[0] < 0.75 * errors[1]


def test_the_recognizer_learns_to_tell_new_people_apart():
    _, stage = stage_of(RecognizerStage, Choices(steps=60, people=8, window=24, views=()))
    seen = torch.tensor([stage.step(step)["source"] for step in range(stage.steps)])
    assert seen[-15:].mean() < 0.95 * seen[:5].mean()
