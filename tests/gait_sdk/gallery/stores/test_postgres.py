import re
import sys
from urllib.parse import urlsplit

import pytest

from gait_sdk import GaitError, Gallery, StoreUnavailable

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


def test_a_server_that_is_down_is_unavailable(tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(StoreUnavailable):
        Gallery(f"postgresql:///people?host={tmp_path}")


def test_galleries_on_one_search_path_stay_apart(postgres, toy, walks, sql):
    first = re.search(r"test_\w{32}", postgres)[0]
    both = postgres.replace(first, f"{first}_2,{first}")
    with Gallery(postgres, toy()) as one:
        one.enroll("Ana", walks["Ana"][0])
        with pytest.raises(StoreUnavailable, match=f"schema '{first}_2' does not exist"):
            Gallery(both, toy())
        sql(postgres, f"CREATE SCHEMA {first}_2")
        with Gallery(both, toy()) as two:
            try:
                with pytest.raises(StoreUnavailable, match="no gallery"):
                    two.remove("Ana")
                two.enroll("Ben", walks["Ben"][0])
                assert [c.name for c in two.identify(walks["Ana"][0]).candidates] == two.names() == ["Ben"]
            finally:
                sql(postgres, f"DROP SCHEMA {first}_2 CASCADE")
            with pytest.raises(StoreUnavailable):
                two.remove("Ana")
        assert one.names() == ["Ana"]


def test_an_erasure_that_cannot_reach_the_files_stands_and_says_so(postgres, toy, walks, caplog, monkeypatch):
    import psycopg

    monkeypatch.setattr("gait_sdk.gallery.stores.postgres.SNAPSHOT_WAIT_SECONDS", 0.05)
    with Gallery(postgres, toy()) as gallery, psycopg.connect(postgres) as other:
        gallery.enroll("Ana", walks["Ana"][0])
        other.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert gallery.remove("Ana") == 1 and gallery.names() == []
    assert "older transaction" in caplog.text and "VACUUM (FULL, ANALYZE) gait_people" in caplog.text


def test_the_planners_statistics_hold_no_names(postgres, toy, walks, sql):
    with Gallery(postgres, toy()) as gallery:
        for name in walks:
            gallery.enroll(name, walks[name][0], camera="porch")
        gallery.remove("Ana")
    statistics = repr(sql(postgres, "SELECT s::text FROM pg_stats s WHERE schemaname = current_schema()"))
    assert "gait_people" in statistics and "Ben" not in statistics and "porch" not in statistics
