import json
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk.errors import GaitError, InputError, StoreUnavailable, UnknownName, naming
from gait_sdk.logs import get_logger
from gait_sdk.urls import hide_passwords


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ana:{}@db.invalid/people",
        "--model=postgresql+psycopg://ana:{}@db.invalid",
        "rtsp://ana@example.invalid:{}@camera.invalid:554/door",
        "redis://:{}@cache.invalid",
        "postgres:///people?password={}&sslmode=require",
        "host=db.invalid password={} user=ana",
        "host=db.invalid sslpassword = {}",
        "http://camera.invalid/video?user=ana&pwd={}&channel=2",
    ],
)
@pytest.mark.parametrize(
    "password", ["hunter2", "hun@ter2", "hun/ter2", "hun:ter2#?", "hun&ter2", "12345", "hün%40ter2"]
)
def test_the_password_goes_and_the_rest_stays(text, password):
    assert hide_passwords(text.format(password)) == hide_passwords(text.format("***")) == text.format("***")
    for spelling in (repr, json.dumps, PurePosixPath, PureWindowsPath):
        assert hide_passwords(str(spelling(text.format(password)))) == str(spelling(text.format("***")))


@pytest.mark.parametrize("password", ["hun ter2", 'hun"ter2', "hun @ ter2"])
def test_a_url_alone_loses_any_password(password):
    assert hide_passwords(f"rtsp://ana:{password}@camera.invalid/1") == "rtsp://ana:***@camera.invalid/1"


@pytest.mark.parametrize("text", ["ana:{}@192.0.2.5", "ana:{}@camera.invalid:554/1", "rtsp://ana:{}@camera.invalid/1"])
def test_an_address_alone_needs_no_scheme_and_its_password_may_start_like_a_port(text):
    assert hide_passwords(text.format("123/hunter2")) == text.format("***")


def test_a_quoted_password_goes_whole():
    assert hide_passwords(r"password='hunter \' two' user=ana") == "password=*** user=ana"


@pytest.mark.parametrize(
    "text",
    [
        "ana@example.invalid",
        "C:\\walks\\12:30@door.json",
        "rtsp://camera.invalid:554/door@2",
        "postgresql://ana@db.invalid:5432/people",
        '{"camera":"rtsp://camera.invalid:554","name":"ana@example.invalid"}',
        "password authentication failed, pass=2",
    ],
)
def test_other_text_is_left_alone(text):
    assert hide_passwords(text) == text


@given(
    st.lists(
        st.lists(st.sampled_from(["ab://", "u:", "@", "password=", '"', "'", "\\", " ", "é", "\n", "x"])).map("".join)
    )
)
def test_json_stays_json(texts):
    assert len(json.loads(hide_passwords(json.dumps(texts)))) == len(texts)


@pytest.mark.parametrize("kind", [GaitError, InputError, UnknownName, StoreUnavailable])
def test_an_error_keeps_its_kind_and_loses_its_password(kind):
    with pytest.raises(kind) as failure, naming("rtsp://ana:hunter2@camera.invalid"):
        raise kind("no use")
    assert type(failure.value) is kind and failure.value.args == ("rtsp://ana:***@camera.invalid: no use",)


def test_a_log_line_loses_its_password(caplog):
    get_logger("gait_sdk.test").warning("%d%% of %s", 5, "rtsp://ana:hunter2@camera.invalid")
    assert caplog.messages == ["5% of rtsp://ana:***@camera.invalid"]
