"""The model that a run starts from: new weights, with or without an earlier run's generator."""

from pathlib import Path

from gait_sdk.errors import GaitError
from training.checkpoint import checkpoint_path, load_model
from training.fit.folder import LUGAN_FILE
from training.fit.seeding import seeded
from training.fit.settings import Settings
from training.models import GaitModel

_SHAPE_THE_GENERATOR = ("preset", "revision", "views", "lu", "depth", "preparation")


def new_model(settings: Settings) -> GaitModel:
    with seeded(settings.seed):
        return GaitModel(settings.config)


def generator_path(source: str | Path) -> Path:
    """A run folder's LUGAN, which is there before its recognizer is; or any checkpoint."""
    lugan = Path(source, LUGAN_FILE)
    return lugan if source != "default" and lugan.is_file() else checkpoint_path(source)


def borrow_generator(model: GaitModel, path: Path) -> None:
    lender = load_model(path)
    if model.generator is None or lender.generator is None:
        raise GaitError(f"{path if model.generator else 'this run'} has no generated views, and so no generator")
    for name in _SHAPE_THE_GENERATOR:
        theirs, ours = getattr(lender.config, name), getattr(model.config, name)
        if theirs != ours:
            raise GaitError(f"the generator in {path} does not fit this run: its {name} is {theirs}, not {ours}")
    model.generator.load_state_dict(lender.generator.state_dict())
