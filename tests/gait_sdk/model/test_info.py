import json
from dataclasses import replace

import pytest

from gait_sdk import GaitError
from gait_sdk.model.info import ModelInfo
from gait_sdk.model.preparation import Preparation

INFO = ModelInfo(
    role="embedder", preparation=Preparation(), views=(0.0, 90.0), fingerprint="ab", calibration={"a": [1]}
)


def edited(**changes):
    return json.dumps(json.loads(INFO.to_json()) | changes)


def test_round_trip():
    assert ModelInfo.from_json(INFO.to_json()) == INFO


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(GaitError, match=r"version 2.*upgrade"):
        ModelInfo.from_json(edited(format_version=2, new_field=1))


@pytest.mark.parametrize(
    "text",
    ["", "Unnamed Network 0", "[]", "{}", edited(role="x"), edited(views=3), edited(preparation={"window": 10**9})],
)
def test_damaged_metadata_is_refused(text):
    with pytest.raises(GaitError, match="metadata is damaged"):
        ModelInfo.from_json(text)


def test_metadata_must_fit_a_plans_name():
    with pytest.raises(GaitError, match="under 4000"):
        replace(INFO, calibration={"cohort": [0.123] * 1000}).to_json()
