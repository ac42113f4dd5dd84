import json

import pytest
from click.testing import CliRunner

from training.cli import main
from training.datasets import open_dataset
from training.evaluation.naming import _splits, measure_naming
from training.fit.validation import simulated_set


def test_no_walk_is_both_enrolled_and_asked_about_nor_a_view_without_conditions():
    walks = simulated_set()
    walks.condition[:] = ""
    splits = list(_splits(walks))
    assert {at_site for at_site, _, _ in splits} == {False, True}
    assert all(set(walks.view[enrolled]).isdisjoint(walks.view[asked]) for _, enrolled, asked in splits)


def test_the_command_reports_names_and_strangers(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)))

    assert run("simulate", tmp_path / "walks", "--people", 7).exit_code == 0
    result = run("evaluate", "default", tmp_path / "walks", "--no-plots", "--out", tmp_path / "out")
    assert "Strangers named" in result.stdout
    naming = json.loads((tmp_path / "out" / "report.json").read_text())["naming"]
    assert set(naming) == {"elsewhere", "site", "visit"}
    assert naming["site"]["rank1"] >= naming["site"]["named"] > 10 > naming["site"]["misnamed"]


@pytest.mark.parametrize(("name", "least"), [("psymo", 40), ("kth", 5)])
def test_real_people_are_named_in_other_walks_and_strangers_are_not(sdk, shared, name, least):
    site = measure_naming(sdk, open_dataset(shared / "data" / f"{name}_test.npz").test, lambda text: None)["site"]
    assert site.named >= least and site.misnamed <= 3 and site.strangers_named <= 3
