"""Whether walks of one recording are one person's, without a gallery."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.matching.evidence import observe
from gait_sdk.matching.quality import assess
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.impostors import measure_sensitivity
from gait_sdk.matching.scoring.plda import Plda, Templates
from gait_sdk.matching.walks import Walks
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.sdk import GaitSDK


def same_person_scores(sdk: GaitSDK, walks: Sequence[PoseSequence]) -> np.ndarray:
    """[N, N] log-likelihood ratios for walks of one day: one person, against two."""
    qualities = [assess(walk) for walk in walks]
    if reason := next((quality.reason for quality in qualities if not quality.usable), None):
        raise InputError(reason)
    table = Walks.of(observe(sdk, qualities, [None] * len(walks)), [str(row) for row in range(len(walks))])
    model, rows = replace(Calibration.from_dict(sdk.info.calibration), day=0.0), np.arange(len(walks))[:, None]
    plda = Plda(table.take(rows[0]), model, measure_sensitivity(sdk, [each.walk for each in qualities if each.walk]))
    templates, shares = Templates(table, plda.whitening), np.ones(len(walks))
    scores = np.array([plda.compare(table.take(row), templates, shares, model).ratios(model.slope)[0] for row in rows])
    return (scores + scores.T) / 2
