"""Every test that takes `location` or `gallery` runs on both stores. `.ci/postgres` starts the server."""

import os
import sqlite3
import uuid
import zlib
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from gait_sdk import GaitSDK, Gallery
from gait_sdk.gallery.stores import open_store
from gait_sdk.model.demo_walks import load_demo_walks
from gait_sdk.model.info import ModelInfo
from gait_sdk.model.preparation import Preparation

NAMES = ("Ana", "Ben", "Chen", "Dara", "Eli", "Femi", "Gus", "Hana")


class ToyEngine:
    """A random projection of the joints' distances from the hips. Each fingerprint has a space of its own."""

    def __init__(self, fingerprint, preparation):
        self.info = ModelInfo(role="embedder", preparation=preparation, views=(), fingerprint=fingerprint)
        self.weights = np.random.default_rng(zlib.crc32(fingerprint.encode())).normal(size=(17, 256))
        self.runs = 0

    def run(self, clips):
        self.runs += 1
        points = clips[..., :2] - clips[:, :, 11:13, :2].mean(2, keepdims=True)
        reach = np.linalg.norm(points, axis=-1).mean(1)
        vectors = np.sin(20 * (reach / reach.mean(1, keepdims=True)) @ self.weights)
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def close(self):
        pass


@pytest.fixture(scope="session")
def toy():
    def make(fingerprint="toy", **preparation):
        engine = ToyEngine(fingerprint, Preparation(**preparation))
        sdk = GaitSDK.from_engine(engine)
        sdk.engine = engine
        return sdk

    return make


@pytest.fixture(scope="session")
def walks():
    """Six simulated walks for each of eight names: two from each of three views."""
    by_name = defaultdict(list)
    for walk in load_demo_walks():
        by_name[NAMES[walk.person]].append(walk.poses)
    return dict(by_name)


@pytest.fixture
def postgres():
    """The URL of an empty schema, whose name starts with test_."""
    url = os.environ.get("GAIT_TEST_POSTGRES")
    if not url:
        pytest.skip("GAIT_TEST_POSTGRES does not name a server")
    import psycopg

    schema = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {schema}")
        yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema},public"
        admin.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return str(tmp_path / "people.db") if request.param == "sqlite" else request.getfixturevalue("postgres")


@pytest.fixture
def gallery(location, sdk, walks):
    """Ana, Ben and Chen, with two walks each."""
    with Gallery(location, sdk) as opened:
        for name in ("Ana", "Ben", "Chen"):
            opened.enroll(name, walks[name][:2], camera="door")
        yield opened


@pytest.fixture(scope="session")
def sql():
    """Run a statement behind the gallery's back."""

    def run(location, statement, *values):
        with closing(open_store(location)) as store, store.db.transaction("write"):
            return store.db.run(statement, *values)

    return run


@pytest.fixture
def read_only(location, monkeypatch):
    """Call it once the gallery is filled: it gives a location that cannot be written through."""
    role = f"reader_{uuid.uuid4().hex}"
    if location.startswith("postgres"):
        import psycopg

        with psycopg.connect(location, autocommit=True) as admin:
            schema = admin.execute("SELECT current_schema()").fetchone()[0]
            admin.execute(f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA {schema} TO {role}")

            def as_reader():
                admin.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role}")
                return f"{location}%20-crole%3D{role}"

            yield as_reader
            admin.execute(f"DROP OWNED BY {role} CASCADE; DROP ROLE {role}")
        return

    # Root ignores a file's mode. Where it cannot write a file, SQLite falls back to mode=ro, as here.
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda url, *a, **k: connect(str(url).replace(f"{role}?mode=rw", f"{role}?mode=ro"), *a, **k),
    )

    def as_link():
        link = Path(location).with_name(role)
        link.symlink_to(location)
        return link

    yield as_link


@pytest.fixture
def files(location):
    """All the bytes of the gallery's file, or of its tables' files on the server."""

    def read():
        if not location.startswith("postgres"):
            return Path(location).read_bytes()
        import psycopg

        with psycopg.connect(location, autocommit=True) as admin:
            admin.execute("CHECKPOINT")
            rows = admin.execute(
                "SELECT pg_read_binary_file(pg_relation_filepath(part))"
                " FROM pg_class, unnest(ARRAY[oid, reltoastrelid]) part"
                " WHERE relnamespace = current_schema()::text::regnamespace AND part <> 0"
            )
            return b"".join(content for (content,) in rows)

    return read
