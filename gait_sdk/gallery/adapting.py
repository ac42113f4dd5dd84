"""Fitting a gallery to its site: its cameras from walks without names, and its calibration from named ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.gallery import intake
from gait_sdk.gallery.labels import canonical, check_camera, check_label
from gait_sdk.matching.evidence import observe
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.fitting import NamedSite, claim_scores, fit_site
from gait_sdk.matching.scoring.impostors import measure_sensitivity
from gait_sdk.matching.site.adapter import SiteAdapter
from gait_sdk.matching.site.floor import Floors, learn_floors
from gait_sdk.matching.walks import Walks, per_walk
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.sdk import GaitSDK

MOST_NAMED_WALKS = 4000


def observe_footage(
    sdk: GaitSDK, sequences: Sequence[PoseSequence], cameras: Any, directions: Any
) -> tuple[Walks, list[Any] | None]:
    """The walks that pass the quality gate, and their directions."""
    usable = intake.observe_usable(sdk, sequences, per_walk(cameras, len(sequences), "cameras"))
    if directions is not None:
        directions = per_walk(directions, len(sequences), "directions")
        directions = [directions[i] for i in usable]
    return Walks.of(list(usable.values())), directions


def fit_adapter(
    footage: Walks, directions: Sequence[Any] | None, enrolled: Walks, model: Calibration, plot: Path | None
) -> SiteAdapter:
    known = {record.tobytes() for record in enrolled.measures["length"]}
    is_enrolled = np.array([record.tobytes() in known for record in footage.measures["length"]], bool)
    adapter = SiteAdapter.fit(footage.vectors, [name for name, _ in footage.cameras], directions)
    adapter = replace(adapter, floors=learn_floors(footage, is_enrolled, model.body_walk))
    if plot is not None and adapter.floors:
        from gait_sdk.matching.site.plot import plot_floors  # needs the plot extra

        plot_floors(Floors(adapter.floors, enrolled, model.body_walk), footage, plot)
    return adapter


def fit_calibration(
    sdk: GaitSDK, sequences: Sequence[PoseSequence], names: Any, cameras: Any, rate: float, plot: Path | None
) -> Calibration:
    if len(sequences) > MOST_NAMED_WALKS:
        raise InputError(f"calibrating takes up to {MOST_NAMED_WALKS:,} walks, not {len(sequences):,}")
    names = [canonical(check_label(name)) for name in per_walk(names, len(sequences), "names")]
    cameras = [None] * len(sequences) if cameras is None else per_walk(cameras, len(sequences), "cameras")
    usable = intake.usable_walks(sequences)
    evidence = observe(sdk, list(usable.values()), [check_camera(cameras[i]) for i in usable])
    sensitivity = measure_sensitivity(sdk, [quality.walk for quality in usable.values() if quality.walk])
    site = NamedSite(Walks.of(evidence, [names[i] for i in usable]), sensitivity)
    calibration = fit_site(site, replace(Calibration.from_dict(sdk.info.calibration), rate=rate))
    if plot is not None:
        from gait_sdk.matching.scoring.det import plot_site  # needs the plot extra

        title = f"{len(site.walks):,} walks of {len(set(site.walks.names)):,} people"
        plot_site(*claim_scores(site, calibration), rate, title, plot)
    return calibration
