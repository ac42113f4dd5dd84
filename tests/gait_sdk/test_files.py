import signal

import pytest

from gait_sdk import GaitError
from gait_sdk.files import atomic_path, remove_partials


def test_a_living_writers_folder_is_no_leftover(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    with atomic_path(tmp_path / "a.txt", replace=False) as partial:
        partial.write_text("whole")
        remove_partials(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]
    assert signal.getsignal(signal.SIGTERM) == before


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    with pytest.raises(GaitError, match="exists"), atomic_path(tmp_path / "a.txt", replace=False) as partial:
        partial.write_text("ours")
        (tmp_path / "a.txt").write_text("theirs")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]
