import re
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from gait_sdk.cli import main
from gait_sdk.cli.options import pose_options


def test_the_demo_identifies_across_views_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = CliRunner().invoke(main, ["demo"])
    assert result.exit_code == 0, result.output
    assert "simulated" in result.output
    assert result.output.count("(stranger)") == 2
    counts = re.search(r"(\d+) of 12 walks named rightly, (\d+) wrongly, (\d+) left", result.output).groups()
    assert sum(map(int, counts)) == 12
    assert not list(tmp_path.iterdir())


def test_a_missing_model_is_a_message():
    result = CliRunner().invoke(main, ["demo", "--model", "none.onnx"])
    assert result.exit_code == 2
    assert "none.onnx does not exist" in result.output


@pytest.mark.parametrize(
    ("size", "shown"), [("1920x1080", "(1920, 1080)"), ("640X480", "(640, 480)"), ("0x4", "WIDTH")]
)
def test_the_image_size_option(size, shown):
    command = click.command()(pose_options(lambda fps, image_size: print(image_size)))
    assert shown in CliRunner().invoke(command, ["--image-size", size]).output


def test_help_imports_nothing_heavy():
    script = """
import sys
from gait_sdk.cli import main
main(["--help"], standalone_mode=False)
print("loaded:", sorted({"numpy", "rich", "onnxruntime", "torch"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("loaded: []\n")
