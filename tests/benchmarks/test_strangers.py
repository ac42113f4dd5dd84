from collections import Counter

from benchmarks import strangers


def test_the_bundled_model_names_its_people_and_few_strangers(sdk, monkeypatch):
    monkeypatch.setattr(strangers, "cells", lambda counts: [counts])
    rows = dict(strangers.simulated_rows(sdk, [1, 10], sites=1))
    total = sum(rows.values(), Counter())
    assert (rows["1"]["known"], rows["10"]["known"], total["strangers"]) == (4, 40, 200)
    assert total["named"] <= 6 and total["right"] > total["wrong"]


def test_real_strangers_stay_unknown(sdk, shared):
    (row,) = strangers.recorded_rows(sdk, [shared / "data" / "kth_test.npz"])
    named, right = (float(cell.split("%")[0]) for cell in row[1:3])
    assert named <= 3 and right >= 15
