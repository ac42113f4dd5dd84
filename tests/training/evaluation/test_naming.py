import json

from click.testing import CliRunner

from training.cli import main
from training.datasets import open_dataset
from training.evaluation import naming
from training.fit.validation import simulated_set


def test_a_view_that_may_be_one_recording_is_never_both_enrolled_and_asked_about():
    walks = simulated_set()
    splits = list(naming.splits(walks, by_role=False))
    assert {at_site for at_site, _, _ in splits} == {False, True}
    assert all(set(walks.view[enrolled]).isdisjoint(walks.view[asked]) for _, enrolled, asked in splits)


def test_the_command_reports_names_and_strangers(tmp_path, monkeypatch):
    monkeypatch.setattr(naming, "MOST_SPLITS", 1)

    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)))

    assert run("simulate", tmp_path / "walks", "--people", 7).exit_code == 0
    result = run("evaluate", "default", tmp_path / "walks", "--no-plots", "--out", tmp_path / "out")
    assert "Strangers named" in result.stdout
    got = json.loads((tmp_path / "out" / "report.json").read_text())["naming"]
    assert set(got) == {"elsewhere", "site", "visit"}
    assert got["site"]["rank1"] >= got["site"]["named"] > 10 > got["site"]["misnamed"]


def test_real_people_are_named_in_other_walks_and_strangers_are_not(sdk, shared, monkeypatch):
    monkeypatch.setattr(naming, "MOST_SPLITS", 0)
    dataset = open_dataset(shared / "data" / "psymo_test.npz")
    site = naming.measure_naming(sdk, dataset.test, dataset.protocol, lambda text: None)["site"]
    assert site.named >= 40 and site.misnamed <= 3 and site.strangers_named <= 4
