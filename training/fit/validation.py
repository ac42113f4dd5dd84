"""Scoring a model on people that it is not trained on, through the runtime's own preparation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError
from training.calibration import calibrate_model
from training.datasets import WalkSet
from training.datasets.labels import assign_roles
from training.evaluation.embedding import embed_set
from training.evaluation.matches import match
from training.evaluation.metrics import Figures, measure
from training.evaluation.torch_engine import as_sdk
from training.fit.data import Part
from training.models import GaitModel
from training.simulation import simulate_walks

MOST_WALKS = 3000  # of each set
SIMULATED_PEOPLE, SIMULATED_SEED = 20, 9001


def held_out_sets(parts: Sequence[Part]) -> dict[str, WalkSet]:
    sets: dict[str, WalkSet] = {}
    for number, part in enumerate(parts, 1):
        if len(part.held_out):
            name = part.dataset.source.resolve().stem
            sets[f"{name} ({number})" if name in sets else name] = first_people(part.held_out)
    return sets


def first_people(walks: WalkSet) -> WalkSet:
    """Whole people, until there are enough walks."""
    people, counts = np.unique(walks.subject, return_counts=True)
    return walks.select(np.isin(walks.subject, people[: max(2, (counts.cumsum() <= MOST_WALKS).sum())]))


def simulated_set() -> WalkSet:
    made = simulate_walks(SIMULATED_PEOPLE, seconds=2.0, seed=SIMULATED_SEED)
    count, frames = made.keypoints.shape[:2]
    return WalkSet(
        made.keypoints.reshape(-1, 17, 3),
        offsets=frames * np.arange(count),
        lengths=np.full(count, frames),
        fps=np.full(count, made.fps),
        name=np.arange(count).astype(str),
        subject=made.subject.astype(str),
        view=made.view.astype(str),
        condition=np.full(count, ""),
        in_gallery=made.take == 0,
        is_probe=made.take > 0,
    )


def score(model: GaitModel, walks: WalkSet, resamples: int = 0) -> Figures:
    """Across views if there are several. Leaves the model in eval mode."""
    embedded = embed_set(as_sdk(model.eval()), walks)
    walks = embedded.walks
    view = walks.view if len(np.unique(walks.view)) > 1 else None
    roles = (walks.in_gallery, walks.is_probe)
    if not (walks.in_gallery.any() and walks.is_probe.any()):  # benchmarks give their training people no roles
        roles = assign_roles(walks.subject, view)
    return measure(match(embedded.embeddings, walks.subject, view, *roles), resamples=resamples)


def scorable(model: GaitModel, sets: dict[str, WalkSet]) -> tuple[dict[str, WalkSet], list[str]]:
    """The sets that can be scored, and why the others cannot: better known before training than in the middle."""
    usable, reasons = {}, []
    for name, walks in sets.items():
        try:
            score(model, walks)
            usable[name] = walks
        except GaitError as error:
            reasons.append(f"The held-out people of {name} cannot be scored: {error}")
    return usable, reasons


def calibrate(model: GaitModel, sets: dict[str, WalkSet]) -> dict[str, Any]:
    return calibrate_model(as_sdk(model.eval()), sets.values())
