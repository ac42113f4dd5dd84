import numpy as np

from export.fingerprint import fingerprint
from gait_sdk.model.preparation import Preparation

WEIGHTS = {"a": np.arange(6, dtype=np.float32).reshape(2, 3), "b": np.ones(2, np.float32)}
PREPARATION = Preparation(fps=30.0, window=60, min_confidence=0.0, edge_confidence=0.4)


def test_order_and_storage_do_not_matter():
    stored = {"b": WEIGHTS["b"].astype(np.float16), "a": np.asfortranarray(WEIGHTS["a"])}
    assert fingerprint(stored, Preparation(30, 60, 0, 0.4)) == fingerprint(WEIGHTS, PREPARATION)


def test_every_weight_and_setting_does():
    variants = [
        (WEIGHTS, PREPARATION),
        (WEIGHTS | {"b": np.nextafter(WEIGHTS["b"], 2)}, PREPARATION),
        (WEIGHTS | {"a": WEIGHTS["a"].reshape(3, 2)}, PREPARATION),
        (WEIGHTS, Preparation(15.0, 60, 0.0, 0.4)),
        (WEIGHTS, Preparation(30.0, 60, 0.0, 0.5)),
    ]
    assert len({fingerprint(*variant) for variant in variants}) == len(variants)
