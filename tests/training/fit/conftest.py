import pytest
from click.testing import CliRunner

from training.cli import main


@pytest.fixture(scope="session")
def gait_train():
    """Runs the command, checks its exit code, and gives all that it printed."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def tiny():
    """Options for a run of a few small steps."""
    return [
        "--steps",
        "2",
        "--lugan-steps",
        "2",
        "--people",
        "4",
        "--clips",
        "2",
        "--no-calibration",
        "--device",
        "cpu",
    ]
