import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from matplotlib.image import imread

from gait_sdk import GaitError, GaitSDK, SiteAdapter
from gait_sdk.model.info import BUNDLED, ModelInfo
from gait_sdk.model.preparation import Preparation
from training.checkpoint import MODEL_FILE, save_model
from training.cli import main
from training.datasets import open_dataset
from training.datasets.provenance import record_training_walks
from training.evaluation.evaluate import evaluate
from training.evaluation.metrics import cross_view_rank1
from training.evaluation.tables import report_lines
from training.evaluation.torch_engine import as_sdk
from training.models import PRESETS, GaitModel


class Plain:
    """Embeds how far each joint moves, and generates every view as `turn` makes it of the source."""

    def __init__(self, role, views, turn):
        self.info = ModelInfo(role=role, preparation=Preparation(25, 40), views=views, fingerprint="plain")
        self.turn = turn

    def run(self, clips):
        if self.info.role == "generator":
            return np.stack([self.turn(clips[..., :2])] * len(self.info.views), 1)
        return np.pad(clips.std(1).reshape(len(clips), -1), [(0, 0), (0, 256 - 51)])

    def close(self):
        pass


def plain(views=(), turn=None):
    return GaitSDK.from_engine(Plain("embedder", views, turn), Plain("generator", views, turn))


def run(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)])


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return GaitModel(replace(PRESETS["default"], views=(0.0, 90.0))).eval()


@pytest.fixture
def run_folder(network, tmp_path):
    (tmp_path / "run").mkdir()
    save_model(network, tmp_path / "run" / MODEL_FILE)
    return tmp_path / "run"


def test_the_command_prints_the_table_and_writes_json_and_plots(write_dataset, sdk, tmp_path):
    data = write_dataset("casia-b", takes=4)
    result = run("default", data, "--adapt", "--out", tmp_path)
    assert result.exit_code == 0, result.output
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["format_version"], list(report["results"])) == (1, ["model", "adapted"])

    walks = open_dataset(data).test
    embeddings, figures = sdk.embed(list(walks)), report["results"]["model"]
    labels = (walks.subject, walks.view, walks.in_gallery)
    assert figures["rank1"]["mean"]["value"] == pytest.approx(cross_view_rank1(embeddings, *labels))
    site = SiteAdapter.fit(embeddings[walks.in_gallery], list(walks.view[walks.in_gallery]))
    adapted = cross_view_rank1(site.apply(embeddings, list(walks.view)), *labels)
    assert report["results"]["adapted"]["rank1"]["mean"]["value"] == pytest.approx(adapted)

    rows = [line.split() for line in result.stdout.splitlines()]
    assert ["Rank-1", "by", "probe", "view", "0", "90", "180", "Mean"] in rows
    for condition in ("nm", "bg", "cl"):
        table = figures["conditions"][condition]
        assert [condition.upper(), *(f"{v:.1f}" for v in [*table["by_probe_view"], table["mean"]["value"]])] in rows
    for name in ("views", "cmc", "det", "tsne", "skeletons"):
        assert imread(tmp_path / f"{name}.png").std() > 0.02


def test_an_onnx_file_gives_json_on_standard_output(write_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(BUNDLED, write_dataset("packed"), "--json", "--no-plots")
    [written] = tmp_path.glob("evaluation/*/*")
    assert json.loads(result.stdout) == json.loads(written.read_text())
    assert json.loads(result.stdout)["dataset"]["people"] == 3


def test_the_known_view_variant_gives_each_walk_its_own_view(write_dataset, network, run_folder):
    dataset = open_dataset(write_dataset("packed"))
    report = evaluate(run_folder, dataset, device="cpu", known_view=True)
    walks = dataset.test
    own = {"0": as_sdk(network, 0), "90": as_sdk(network, 1), "180": as_sdk(network)}
    embeddings = np.array([own[view].embed(poses) for view, poses in zip(walks.view, walks, strict=True)])
    probes, gallery = walks.is_probe, walks.in_gallery
    scores = (embeddings[probes] @ embeddings[gallery].T)[walks.view[probes, None] != walks.view[gallery]]
    np.testing.assert_allclose(report.results["known_view"].verification.threshold[0], scores.min(), atol=1e-5)
    assert report.results["known_view"].verification.threshold != report.results["model"].verification.threshold
    assert report.notes[0].endswith("nothing is replaced for them: 180")


def test_a_run_is_not_scored_on_its_training_people(write_dataset, run_folder):
    data = write_dataset("folders", test=0)
    record_training_walks(run_folder, open_dataset(data).train)
    result = run(run_folder, data)
    assert result.exit_code == 2
    assert "was trained on people" in result.stderr


def test_mistakes_end_with_their_cause(write_dataset, tmp_path):
    data = write_dataset("packed")
    (tmp_path / "model.pt").write_bytes(pickle.dumps({}))
    mistakes = {
        (tmp_path / "gone.onnx", data): "does not exist",
        (tmp_path / "model.pt", data): "not a checkpoint",
        (BUNDLED, data, "--known-view"): "needs a checkpoint",
        ("default", tmp_path): "holds no walks",
    }
    for arguments, cause in mistakes.items():
        result = run(*arguments, "--out", tmp_path / "out")
        assert (result.exit_code, cause in result.stderr) == (2, True), result.output
    assert not (tmp_path / "out").exists()


def test_walks_that_the_model_cannot_use_are_counted(write_dataset):
    root = write_dataset("casia-b", takes=3)
    file = root / "075/bg-01/090/090.pkl"
    file.write_bytes(pickle.dumps(open_dataset(root).test.frames(0)[:5]))
    report = evaluate(plain(), open_dataset(root))
    assert [(item.walk, item.reason[:9]) for item in report.skipped] == [("075/bg-01/090", "too short")]
    assert len(report.embedded.embeddings) == 3 * 3 * 3 - 1
    assert "Skipped walks: 1" in report_lines(report)
    with pytest.raises(GaitError, match=r"(?s)none of the walks.*too short"):
        evaluate(plain(), open_dataset(root, fps=1000))


def test_oumvlp_gives_both_figures_on_14_views_within_the_width(write_dataset):
    views = (*range(0, 91, 15), *range(180, 271, 15))
    report = evaluate(plain(), open_dataset(write_dataset("oumvlp-pickles", train=0, views=views, seconds=0.8)))
    lines = list(report_lines(report, width=80))[1:]
    headings = [cell for line in lines if "by probe view" in line for cell in line.split()[4:]]
    assert headings == [*map(str, views), "Mean"]
    assert max(map(len, lines)) <= 80
    assert any(line.startswith("  Rank-1, Enrolled only") for line in lines)


def test_gait3d_matches_against_the_whole_gallery(write_dataset):
    report = evaluate(plain(), open_dataset(write_dataset("gait3d", train=0, views=(90,), seconds=0.8)))
    assert (report.results["model"].views, report.results["model"].probes) == (("all",), 3)
    assert not any("by probe view" in line for line in report_lines(report))


def test_joint_error_rewards_the_true_view(write_dataset):
    dataset = open_dataset(write_dataset("motion"))
    same = evaluate(plain((90.0, 270.0), lambda pixels: pixels), dataset).joint_error
    assert same.generated.value == pytest.approx(same.unchanged.value, abs=0.1)
    assert 100 < same.unchanged.value < 300
    # Seen from the other side, a walk is nearly its mirror image.
    mirrored = evaluate(plain((90.0, 270.0), lambda pixels: pixels * [-1, 1]), dataset).joint_error
    assert mirrored.generated.value < 0.25 * mirrored.unchanged.value
    assert mirrored.gain.low > 0
