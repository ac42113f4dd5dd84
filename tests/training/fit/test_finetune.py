import json

import pytest
import torch

from training.checkpoint import load_model
from training.datasets import open_dataset
from training.datasets.provenance import people_trained_on
from training.evaluation.bootstrap import Estimate
from training.fit.finetune import REPORT_FILE, verdict

OPTIONS = ["--steps", 2, "--people", 8, "--clips", 2, "--no-calibration"]


@pytest.mark.parametrize("sizes", [{"train": 5, "test": 0}, {"train": 3, "test": 2}])
def test_it_starts_from_the_bundled_model_and_reports_on_other_people(gait_train, write_dataset, tmp_path, sizes):
    data = write_dataset("folders", **sizes)
    printed = gait_train("finetune", data, "--out", tmp_path, *OPTIONS)
    assert "2 held out" in printed and "Held-out rank-1 changed by" in printed
    report = json.loads((tmp_path / REPORT_FILE).read_text())
    assert report["before"]["held out"]["people"] == report["after"]["held out"]["people"] == 2
    [held] = json.loads((tmp_path / "held-out.json").read_text()).values()
    trained_on = people_trained_on(tmp_path, open_dataset(data).train)
    assert len(trained_on) == 3 and not set(held) & set(trained_on)

    before, after = load_model("default").state_dict(), load_model(tmp_path).state_dict()
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed and not any(name.startswith("generator.") or "running" in name for name in changed)
    assert max((before[name] - after[name]).abs().max() for name in changed) < 0.01


@pytest.mark.parametrize(
    ("sizes", "message"),
    [({"train": 3}, "too few people"), ({"train": 4, "views": (90,), "takes": 1}, "two usable walks")],
)
def test_too_little_to_check_on_stops_before_training(gait_train, write_dataset, tmp_path, sizes, message):
    data = write_dataset("folders", test=0, **sizes)
    assert message in gait_train("finetune", data, "--out", tmp_path / "run", *OPTIONS, code=2)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("after", "advice"), [(70, "use the new"), (55, "chance"), (49, "keep the model")])
def test_the_verdict_needs_more_than_noise(after, advice):
    assert advice in verdict(Estimate(50, 40, 60), Estimate(after, 0, 100))
