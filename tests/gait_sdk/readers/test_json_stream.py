import io
import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError
from gait_sdk.readers.json_stream import JsonStream

values = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.integers() | st.text(max_size=60),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner, max_size=4),
    max_leaves=12,
)


def parse(text, chunk):
    with patch("gait_sdk.readers.json_stream.CHUNK", chunk):
        stream = JsonStream(io.StringIO(text))
        parsed = {key: [stream.value() for _ in stream.items()] for key in stream.members()}
        stream.finish()
    return parsed


@given(
    st.dictionaries(st.text(), st.lists(values, max_size=4), max_size=3), st.integers(1, 50), st.sampled_from([None, 1])
)
def test_any_chunk_size_gives_what_json_loads_gives(document, chunk, indent):
    assert parse(json.dumps(document, indent=indent), chunk) == document


def test_a_cut_at_any_place_says_so():
    text = json.dumps({"a": [{"b": [1.5e-7, None, "x]"], "c": -12}, True]})
    for end in range(1, len(text)):
        with pytest.raises(GaitError, match="cut off"):
            parse(text[:end], 7)
