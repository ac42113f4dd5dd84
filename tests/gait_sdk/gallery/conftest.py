"""Every test that takes `location` or `gallery` runs on both stores. `.ci/postgres` starts the server."""

import os
import uuid
import zlib
from collections import defaultdict
from contextlib import closing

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
    """The URL of an empty schema."""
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
