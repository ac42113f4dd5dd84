"""One model on one data set."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gait_sdk.engines import PLAN_SUFFIXES
from gait_sdk.engines.base import gpu_index
from gait_sdk.errors import GaitError
from gait_sdk.matching.site.adapter import SiteAdapter
from gait_sdk.sdk import GaitSDK
from training.datasets import Dataset, WalkSet
from training.datasets.dataset import some
from training.datasets.labels import degrees
from training.datasets.layouts.packed import holds_motion
from training.datasets.provenance import people_trained_on
from training.evaluation.embedding import embed_set
from training.evaluation.generation import Example, JointError, compare_3d, example_2d
from training.evaluation.matches import match
from training.evaluation.metrics import Figures, measure
from training.evaluation.naming import measure_naming
from training.evaluation.report import Report

if TYPE_CHECKING:
    from training.models.gait_model import GaitModel

Status = Callable[[str], None]


def evaluate(
    model: str | os.PathLike[str] | GaitSDK,
    dataset: Dataset,
    *,
    device: str | None = None,
    adapt: bool = False,
    known_view: bool = False,
    naming: bool = False,
    status: Status = lambda text: None,
) -> Report:
    """`model` is "default", a run folder, a checkpoint, an ONNX file, a plan, or a `GaitSDK`.

    `adapt` and `known_view` each add a set of figures; `VARIANTS` names them. `naming` tries galleries on it.
    """
    walks = dataset.scored_walks()
    if adapt and not walks.view.astype(bool).any():
        raise GaitError("adapting needs each walk's view or camera, and this set names none")
    if isinstance(model, GaitSDK):
        if known_view:
            raise GaitError("the known-view variant needs a checkpoint")
        return _evaluate(model.fingerprint, model, None, dataset, adapt, naming, status)
    if model != "default" and len(seen := people_trained_on(model, walks)):
        raise GaitError(
            f"{model} was trained on people that {dataset.source} would test it on: {some(seen)}. "
            "Evaluate on other people, for example by putting the set in train/ and test/ before training"
        )
    exported = Path(model).suffix.lower() in (".onnx", *PLAN_SUFFIXES)
    if exported and known_view:
        raise GaitError("the known-view variant needs a checkpoint: an exported model generates every view")
    if exported or (model == "default" and not known_view):
        with GaitSDK(model, device) as sdk:
            return _evaluate(str(model), sdk, None, dataset, adapt, naming, status)

    from training.checkpoint import load_calibration
    from training.evaluation.torch_engine import as_sdk

    network = _load_checkpoint(model, device)
    sdk = as_sdk(network, calibration=load_calibration(model))
    return _evaluate(str(model), sdk, network if known_view else None, dataset, adapt, naming, status)


def _load_checkpoint(source: str | os.PathLike[str], device: str | None) -> "GaitModel":
    import torch

    from training.checkpoint import load_model

    gpu = gpu_index(device)
    if gpu is not None and gpu >= torch.cuda.device_count():
        raise GaitError(f"{device} was asked for, and PyTorch sees {torch.cuda.device_count()} GPUs")
    return load_model(source).to(device or ("cuda" if torch.cuda.is_available() else "cpu"))


def _evaluate(
    name: str, sdk: GaitSDK, view_aware: "GaitModel | None", dataset: Dataset, adapt: bool, naming: bool, status: Status
) -> Report:
    places = _places_in_model(dataset, sdk.views)
    if view_aware is not None and not places:
        raise GaitError("the known-view variant needs walks from a view that the model generates, and there are none")
    embedded = embed_set(sdk, dataset.scored_walks(), lambda done, total: status(f"Embedding {done:,} of {total:,}"))
    walks, embeddings = embedded.walks, embedded.embeddings

    def score(vectors: np.ndarray) -> Figures:
        view = walks.view if dataset.protocol.cross_view else None
        labels = (walks.subject, view, walks.in_gallery, walks.is_probe)
        matches = match(vectors, *labels, lambda done, total: status(f"Matching gallery {done} of {total}"))
        return measure(matches, walks.condition)

    results = {"model": score(embeddings)}
    notes = []
    if not dataset.protocol.fixed_split:
        notes.append("This set names no test people, so all are scored: the figures hold if the model never saw them.")
    if adapt:
        results["adapted"] = score(_adapted(embeddings, walks))
    if view_aware is not None:
        results["known_view"] = score(_with_known_view(view_aware, places, embeddings, walks, status))
        if others := sorted(set(walks.view) - set(places)):
            notes.append(f"The model does not generate these views, so nothing is replaced for them: {some(others)}")
    joint_error: JointError | None = None
    example: Example | None = None
    status("Generating views")
    try:
        if sdk.views and dataset.layout == "packed" and holds_motion(dataset.source):
            joint_error, example = compare_3d(sdk, dataset)
        elif sdk.views:
            example = example_2d(sdk, dataset, walks)
    except GaitError as error:  # an embedder deployed without its generator still has its figures
        notes.append(f"Generated views were not looked at: {error}")
    names = measure_naming(sdk, walks, dataset.protocol, status) if naming else {}
    return Report(name, dataset, embedded, results, joint_error, example, tuple(notes), names)


def _adapted(embeddings: np.ndarray, walks: WalkSet) -> np.ndarray:
    """Each view counts as a camera, and the adapter sees no names."""
    cameras = np.where(walks.view == "", None, walks.view)  # type: ignore[call-overload]
    site = SiteAdapter.fit(embeddings[walks.in_gallery], cameras[walks.in_gallery].tolist())
    return site.apply(embeddings, cameras.tolist())


def _places_in_model(dataset: Dataset, generated: tuple[float, ...]) -> dict[str, int]:
    """For each view of the set that the model generates, its index there. Named views match only as a whole list."""
    if dataset.angles == generated:
        return {view: index for index, view in enumerate(dataset.views)}
    return {view: generated.index(degrees(view)) for view in dataset.views if degrees(view) in generated}


def _with_known_view(
    model: "GaitModel", places: dict[str, int], embeddings: np.ndarray, walks: WalkSet, status: Status
) -> np.ndarray:
    from training.evaluation.torch_engine import as_sdk

    embeddings = embeddings.copy()
    for number, (view, place) in enumerate(places.items(), 1):
        status(f"Embedding known view {number} of {len(places)}")
        if (own := walks.view == view).any():
            embeddings[own] = embed_set(as_sdk(model, place), walks.select(own)).embeddings
    return embeddings
