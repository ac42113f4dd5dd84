import contextlib
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gait_sdk import GaitError
from training.datasets.array_pickle import read_array_pickle

NUMBERS = arrays.arrays(st.sampled_from(["<f4", ">f8", "<f2", "<i2", "u1"]), arrays.array_shapes(max_dims=3))


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@given(array=NUMBERS, fortran=st.booleans())
def test_reads_what_pickle_writes(protocol, array, fortran):
    array = np.asfortranarray(array) if fortran else array
    np.testing.assert_array_equal(read_array_pickle(pickle.dumps(array, protocol)), array)


def test_nothing_that_the_file_names_is_run(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    for content in (Touches(), np.array([Touches()], object)):
        with pytest.raises(GaitError, match="was not run"):
            read_array_pickle(pickle.dumps(content))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("content", [{"poses": 1}, np.array([1, None]), np.array(["text"])])
def test_only_arrays_of_numbers_are_read(content):
    with pytest.raises(GaitError, match=r"not an array|other than numbers"):
        read_array_pickle(pickle.dumps(content))


@given(st.integers(0, 200), st.integers(0, 255))
def test_damage_is_an_error_or_harmless(place, byte):
    content = bytearray(pickle.dumps(np.ones((4, 3), np.float32)))
    with pytest.raises(GaitError):
        read_array_pickle(bytes(content[: place % len(content)]))
    content[place % len(content)] = byte
    with contextlib.suppress(GaitError):
        assert read_array_pickle(bytes(content)).size == 12
