import sys

import numpy as np
import pytest

from benchmarks import ablations
from gait_sdk import GaitError
from training.simulation import simulate_walks


def test_variants_share_a_lugan_and_a_second_call_trains_nothing(tmp_path, monkeypatch, capsys):
    made = simulate_walks(3, (0, 90), seconds=1.0)
    labels = {"subject": made.subject, "view": made.view, "length": [30] * len(made.view), "fps": made.fps}
    np.savez(tmp_path / "walks_test.npz", keypoints=made.keypoints.reshape(-1, 17, 3), **labels)
    arguments = ["", "--test", tmp_path / "walks_test.npz", "--out", tmp_path, "--steps", 1, "--lugan-steps", 1]
    arguments += ["--people", 2, "--only", "full", "part"]
    monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
    ablations.main()
    table = capsys.readouterr().out
    assert "| Full model |" in table and "| Part level alone |" in table
    assert [path.name for path in tmp_path.glob("lugan-*")] == ["lugan-full"]

    monkeypatch.setattr(ablations, "train", None)
    ablations.main()
    assert capsys.readouterr().out == table
    sys.argv += ["--steps", "2"]
    with pytest.raises(GaitError, match="other steps"):
        ablations.main()
