"""The bundled model through the public interface."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError, GaitSDK

PEOPLE = [(person, view) for person in range(4) for view in (18, 90, 144)]


def cosines(sdk, first, second, fps=30):
    return np.einsum("nd,nd->n", sdk.embed(first), sdk.embed(second, fps=fps))


@pytest.mark.parametrize("fps", [6, 15, 25, 29.97, 30, 120])
def test_half_a_second_is_enough_at_any_rate(sdk, walk, fps):
    vector = sdk.embed(walk(seconds=0.5, fps=fps), fps=fps)
    assert (vector.shape, vector.dtype) == ((256,), np.float32)
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


@given(scale=st.floats(0.02, 50), x=st.floats(-2000, 2000), y=st.floats(-2000, 2000), sureness=st.floats(0.1, 100))
def test_the_pictures_place_and_size_and_the_confidences_scale_change_nothing(sdk, walk, scale, x, y, sureness):
    assert sdk.embed(walk()) @ sdk.embed(walk() * [scale, scale, sureness] + [x, y, 0]) >= 0.999


def test_the_rest_of_a_batch_changes_nothing(sdk, walk):
    walks = [walk(person, seconds=seconds) for person in range(3) for seconds in (0.5, 2, 7)]
    assert (np.einsum("nd,nd->n", sdk.embed(walks), [sdk.embed(one) for one in walks]) >= 0.9999).all()


def test_half_the_frame_rate_changes_little(sdk, walk):
    walks = [walk(*who) for who in PEOPLE]
    assert cosines(sdk, walks, [one[::2] for one in walks], fps=15).mean() >= 0.95


def test_missing_joints_change_little_and_the_input_not_at_all(sdk, walk):
    walks = np.stack([walk(*who) for who in PEOPLE])
    holed = np.where(np.random.default_rng(0).random((*walks.shape[:3], 1)) < 0.05, np.nan, walks)
    before = holed.copy()
    assert cosines(sdk, walks, holed).mean() >= 0.95
    np.testing.assert_array_equal(holed, before)


def test_a_walk_of_minutes_embeds(sdk, walk):
    assert sdk.embed(walk(seconds=180)) @ sdk.embed(walk(seconds=180)[:900]) > 0.5


def test_views_have_the_walks_length_and_sit_on_its_hips(sdk, walk):
    poses = walk(seconds=3, fps=15)
    views = sdk.generate_views(poses, fps=15)
    assert views.shape == (len(sdk.views), 45, 17, 2)
    off_the_hips = views[:, :, 11:13].mean(axis=2) - poses[:, 11:13, :2].mean(axis=1)
    assert np.abs(off_the_hips).mean() < 0.1 * np.ptp(poses[0, :, 1])


def test_threads_share_one_sdk(toy_model, walk):
    sdk, walks = GaitSDK(toy_model), [walk(*who) for who in PEOPLE]

    def work(poses):
        return sdk.generate_views(poses), sdk.embed([poses] * 5)

    with ThreadPoolExecutor(6) as pool:
        np.testing.assert_equal(list(pool.map(work, walks)), list(map(work, walks)))


def test_a_closed_sdk_says_so(toy_model, walk):
    with GaitSDK(toy_model) as sdk:
        sdk.generate_views(walk())
    sdk.close()
    with pytest.raises(GaitError, match="closed"):
        sdk.embed(walk())


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_a_bad_thread_count_is_refused(threads):
    with pytest.raises(GaitError, match="threads"):
        GaitSDK(threads=threads)


def test_a_pickle_finds_the_bundled_model_wherever_it_is_installed(sdk, walk):
    pickled = pickle.dumps(sdk)
    assert b"onnx" not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).embed(walk()), sdk.embed(walk()))


def test_a_pickle_survives_a_change_of_folder_but_not_of_model(write_toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(write_toy_model(tmp_path).parent)
    pickled = pickle.dumps(GaitSDK("embedder.onnx"))
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickled).fingerprint == "toy-0"
    write_toy_model(tmp_path, seed=1)
    with pytest.raises(GaitError, match="fingerprint"):
        pickle.loads(pickled)
