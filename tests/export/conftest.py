import pytest
from click.testing import CliRunner

from export.cli import main
from tests.fake_gpu.machine import machine  # noqa: F401


@pytest.fixture(scope="session")
def gait_export():
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run
