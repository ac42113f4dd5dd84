import sys
from urllib.parse import urlsplit

import pytest

from gait_sdk import GaitError, Gallery

SECRET = "hunter2"


def everything_said(error):
    """The message of the error, and of all those that hang on it, shown or not."""
    return "" if error is None else repr(error) + everything_said(error.__cause__) + everything_said(error.__context__)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:{secret}@/db?host={folder}",
        "postgres:///db?host={folder}&password={secret}",
        "postgresql://ana:a@{secret}@/db?host={folder}",
        "postgresql://ana:a/{secret}@/db?host={folder}",
        "postgresql://ana:%zz{secret}@/db?host={folder}",
        "postgresql://ana:{secret}/db?host={folder}",
        "postgresql://ana:{secret}@[::1/db?host={folder}",
        "postgresql://{secret}:{secret}@/{secret}?host={folder}",
        "postgresql+psycopg://ana:{secret}@/db",
        "postgresql:/ana:{secret}@/db",
        "postgresql//ana:{secret}@/db",
        "dbname=db password={secret}",
    ],
)
def test_no_failure_shows_the_password(url, tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(GaitError) as failure:
        Gallery(url.format(secret=SECRET, folder=tmp_path))
    assert SECRET not in everything_said(failure.value)


def test_a_real_server_never_gets_its_password_quoted(postgres, toy):
    password = urlsplit(postgres).password
    if not password:
        pytest.skip("the server takes no password")
    with pytest.raises(GaitError, match="authentication failed") as wrong:
        Gallery(postgres.replace(password, SECRET))
    with Gallery(postgres, toy()) as gallery, pytest.raises(GaitError, match="no gallery at postgresql://") as missing:
        gallery.names()
    assert SECRET not in everything_said(wrong.value)
    assert password not in repr(gallery) + everything_said(missing.value)


def test_a_dropped_connection_is_made_again(postgres, toy, walks, sql):
    with Gallery(postgres, toy()) as gallery:
        gallery.enroll("Ana", walks["Ana"][0])
        backend = gallery._store.db.value("SELECT pg_backend_pid()")
        assert sql(postgres, "SELECT pg_terminate_backend(?, 5000)", backend) == [(True,)]
        assert gallery.names() == ["Ana"]


def test_remove_leaves_nothing_that_sql_can_reach(postgres, toy, walks, sql):
    with Gallery(postgres, toy()) as gallery:
        gallery.enroll("Ana", walks["Ana"][0], camera="door")
        gallery.remove("Ana")
    for table in ("gait_people", "gait_walks", "gait_vectors_1"):
        assert [set(row) for row in sql(postgres, f"SELECT * FROM {table}")] == [{1, None}]


def test_without_psycopg_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "gait_sdk.gallery.stores.postgres", raising=False)
    with pytest.raises(GaitError, match="`postgres` extra"):
        Gallery("postgresql:///people")
