from contextlib import closing

import numpy as np
import pytest

from gait_sdk import PoseSequence
from gait_sdk.gallery.stores import open_store
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.matching.evidence import Evidence
from gait_sdk.matching.measures import MEASURES


@pytest.mark.parametrize("seed", range(2))
def test_search_is_exact_through_any_changes(location, monkeypatch, seed):
    monkeypatch.setattr("gait_sdk.gallery.stores.memory_index.BLOCK_ROWS", 4)
    rng, truth, index = np.random.default_rng(seed), {}, None
    with closing(open_store(location)) as writer, closing(open_store(location)) as reader:
        for _ in range(15):
            with writer.transaction("create"):
                for name in rng.permutation(writer.names())[: rng.integers(2)]:
                    for walk in writer.walks_of(writer.person(name)):
                        del truth[walk]
                    writer.erase(writer.person(name))
                for _ in range(rng.integers(1, 7)):
                    walk = writer.add(f"p{rng.integers(8)}", PoseSequence(rng.random((1, 17, 3)), 30), None)
                    vector = rng.normal(size=256)
                    truth[walk] = (vector / np.linalg.norm(vector)).astype(np.float32)
                    Vectors(writer.db, "model").extend(
                        {walk: Evidence(truth[walk], np.zeros((), MEASURES), "model")}, walk
                    )
            query = rng.normal(size=256)
            with reader.transaction():
                vectors = Vectors(reader.db, "model")
                index = index or vectors.open_index()
                assert index.update() == len(truth)
                found = index.nearest(query, 2, 4)
                ranked = sorted(truth, key=lambda walk: -truth[walk] @ query)
                owners = [vectors.fetch([walk])[1].names[0] for walk in ranked]
                leaders = [ranked[owners.index(name)] for name in dict.fromkeys(owners)]
                assert sorted(found) == sorted({*ranked[:2], *leaders[:4]})
                np.testing.assert_array_equal(vectors.fetch(found)[1].vectors, [truth[walk] for walk in sorted(found)])
