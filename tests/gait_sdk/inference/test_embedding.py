import pickle
import tracemalloc

import numpy as np
import pytest
import torch

from gait_sdk import GaitError, GaitSDK, PoseSequence
from gait_sdk.inference import embedding
from gait_sdk.prepare import cut_windows


class Recorder:
    """An engine that keeps what it is given."""

    def __init__(self, info, value=1.0):
        self.info, self.value, self.host, self.device = info, value, [], []

    def run(self, clips):
        self.host.append(clips)
        return np.full((len(clips), 256), self.value, np.float32)

    def run_device(self, tensor):
        self.device.append(tensor)
        return np.full((tensor.shape[0], 256), self.value, np.float32)


class GpuTensor(torch.Tensor):
    def __dlpack_device__(self):
        return 2, 0


class BareGpuTensor:
    """Speaks DLPack and nothing else."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, dl_device=None, **options):
        if dl_device is None:
            raise BufferError("on the GPU")
        return self.array.__dlpack__(**options)


@pytest.fixture
def clips(walk):
    return np.stack([walk(person, seconds=2) for person in range(5)])


def test_a_clean_batch_reaches_the_engine_without_a_copy(toy_sdk, clips):
    engine = Recorder(toy_sdk.info)
    clips[1] -= [900, 0, 0]
    GaitSDK.from_engine(engine).embed(clips)
    assert len(engine.host) == 1
    assert np.shares_memory(engine.host[0], clips)


def test_clips_on_the_gpu_stay_there(toy_sdk, clips):
    engine, tensor = Recorder(toy_sdk.info), GpuTensor(clips)
    assert GaitSDK.from_engine(engine).embed(tensor).shape == (5, 256)
    assert engine.device[0] is tensor
    assert not engine.host


@pytest.mark.parametrize("joints", [(np.nan, 5, 1), (5, 5, 0), (0, 0, 1), (5, 5, 0.1)])
def test_clips_on_the_gpu_that_need_cleaning_get_it(toy_sdk, clips, joints):
    engine = Recorder(toy_sdk.info)
    clips[2, 30, 13:] = joints
    for poses in (GpuTensor(clips), clips):
        GaitSDK.from_engine(engine).embed(poses)
    assert not engine.device
    np.testing.assert_array_equal(*engine.host)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="older NumPy cannot ask for a host copy")
def test_gpu_input_that_cannot_be_checked_is_copied_to_the_host(toy_sdk, clips):
    np.testing.assert_array_equal(toy_sdk.embed(BareGpuTensor(clips)), toy_sdk.embed(clips))


def test_every_container_and_path_gives_the_same_embeddings(toy_sdk, clips, monkeypatch):
    monkeypatch.setattr(embedding, "BLOCK", 2)
    monkeypatch.setattr(embedding, "PACKED_FRAMES", 100)
    clips = clips.round()
    clips[2, 10:14, 9] = clips[4, :10] = 0
    clips.flags.writeable = False
    expected = np.stack([toy_sdk.embed(PoseSequence(clip, 30)) for clip in clips])
    boxed = np.empty(5, object)
    boxed[:] = list(clips)
    dtypes = [clips.astype(dtype) for dtype in (np.float64, np.int16, np.uint16, np.float16, ">f4")]
    for batch in [
        clips,
        list(clips),
        clips.tolist(),
        iter(clips),
        boxed,
        torch.tensor(clips, requires_grad=True),
        clips[..., :2],
        np.asfortranarray(clips),
        *dtypes,
    ]:
        result = toy_sdk.embed(batch)
        assert result.dtype == np.float32
        np.testing.assert_allclose(result, expected, atol=1e-5)
    for one in (clips[0], clips[0].tolist(), list(clips[0]), clips[0].astype(object)):
        np.testing.assert_allclose(toy_sdk.embed(one), expected[0], atol=1e-5)


def test_a_walk_is_the_mean_of_its_windows_weighted_by_time(toy_sdk, walk):
    long, short = walk(seconds=4), walk(1, seconds=2)
    windows = toy_sdk.embed(cut_windows(long, toy_sdk.info.preparation))
    expected = 4 * windows.mean(axis=0) + 2 * toy_sdk.embed(short)
    result = toy_sdk.embed(np.concatenate([long, np.zeros((90, 17, 3)), short]))
    np.testing.assert_allclose(result, expected / np.linalg.norm(expected), atol=1e-5)


def test_an_empty_batch_has_no_embeddings(toy_sdk):
    assert toy_sdk.embed(np.empty((0, 60, 17, 3))).shape == (0, 256)


def test_memory_does_not_grow_with_the_batch(toy_sdk, clips):
    batch = np.broadcast_to(clips[0].astype(np.float64), (6000, 60, 17, 3))
    tracemalloc.start()
    try:
        toy_sdk.embed(batch)
        assert tracemalloc.get_traced_memory()[1] < batch.nbytes / 2
    finally:
        tracemalloc.stop()


BAD_WALKS = {
    "an image": (np.zeros((480, 640, 3), np.uint8), "looks like an image"),
    "no frames": (np.empty((0, 17, 3)), "no frames"),
    "an empty list": ([], "no frames"),
    "two frames": (np.arange(102.0).reshape(2, 17, 3), "too short: 2 frames"),
    "one frame, bare": (np.ones((17, 3)), "one walk has the shape"),
    "NaN": (np.full((60, 17, 3), np.nan), "every joint is missing"),
    "zeros": (np.zeros((60, 17, 3), np.float32), "every joint is missing"),
    "ones": (np.ones((60, 17, 3), np.float32), "one point"),
    "one moving point": (np.ones((60, 17, 3), np.float32) * np.arange(100, 160)[:, None, None], "one point"),
    "a path": ("walk.json", "read_poses"),
    "text": (np.full((60, 17, 3), "1"), "not text"),
    "None": (None, "not NoneType"),
    "a dict": ({"keypoints": []}, "not dict"),
    "complex": (np.ones((60, 17, 3), complex), "real numbers"),
    "ragged": ([[[1, 2]] * 17, [[1, 2]] * 16], "same joints"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("bad", "cause"), BAD_WALKS.values(), ids=BAD_WALKS)
def test_bad_input_names_the_cause_and_the_walk(toy_sdk, clips, bad, cause):
    for call in (toy_sdk.embed, toy_sdk.generate_views):
        with pytest.raises(GaitError, match=f"^(?!walk 0).*{cause}"):
            call(bad)
    with pytest.raises(GaitError, match=f"^walk 2: .*{cause}"):
        toy_sdk.embed([clips[0], clips[1], bad])
    with pytest.raises(GaitError, match=f"^walk 0: .*{cause}"):
        toy_sdk.embed([bad, clips[0]])


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "missing"), (0, "missing"), (200, "one point")])
def test_a_bad_clip_in_an_array_is_named(toy_sdk, clips, value, cause, monkeypatch):
    monkeypatch.setattr(embedding, "BLOCK", 2)
    clips[3] = value
    with pytest.raises(GaitError, match=f"^walk 3: .*{cause}") as caught:
        toy_sdk.embed(clips)
    assert pickle.loads(pickle.dumps(caught.value)).index == 3


def test_a_batch_from_0_to_1_needs_the_pictures_size(toy_sdk, clips):
    shares = clips / np.float32([1280, 720, 1])
    with pytest.raises(GaitError, match="image_size"):
        toy_sdk.embed(shares)
    np.testing.assert_allclose(toy_sdk.embed(shares, image_size=(1280, 720)), toy_sdk.embed(clips), atol=1e-4)


def test_fps_0_is_refused(toy_sdk, clips):
    with pytest.raises(GaitError, match="fps"):
        toy_sdk.embed(clips, fps=0)


@pytest.mark.parametrize("value", [np.nan, np.inf, 0])
def test_a_broken_result_never_reaches_the_caller(toy_sdk, clips, value):
    sdk = GaitSDK.from_engine(Recorder(toy_sdk.info, value))
    for poses in (clips, list(clips), GpuTensor(clips)):
        with pytest.raises(GaitError, match="no finite embedding"):
            sdk.embed(poses)


def test_clean_clips_skip_the_cleaning_in_any_container_or_skeleton(toy_sdk, clips, monkeypatch):
    expected = toy_sdk.embed([PoseSequence(clip, 30) for clip in clips])
    whole_body = np.pad(clips, [(0, 0), (0, 0), (0, 116), (0, 0)])
    monkeypatch.setattr(embedding, "_clean", pytest.fail)
    for batch in (list(clips), clips[..., :2], whole_body):
        np.testing.assert_allclose(toy_sdk.embed(batch), expected, atol=1e-5)


@pytest.mark.parametrize(("axis", "side"), [(1, "far"), (0, "far"), (0, "near")])
@pytest.mark.parametrize("seconds", [2.0, 4.0])
def test_joints_pinned_to_the_pictures_edge_count_as_missing(toy_sdk, walk, axis, side, seconds):
    poses = walk(seconds=seconds)
    values = poses[..., axis] if side == "far" else -poses[..., axis]
    edge = np.quantile(values, 0.97)
    outside = values > edge
    if side == "near":
        poses[..., axis] += edge
    pinned, missing = poses.copy(), poses.copy()
    pinned[outside, axis], pinned[outside, 2], missing[outside] = edge * (side == "far"), 0.45, 0
    for given in (pinned, PoseSequence(pinned, 30), [pinned, poses], GpuTensor(pinned[None])):
        np.testing.assert_allclose(np.atleast_2d(toy_sdk.embed(given))[0], toy_sdk.embed(missing), atol=1e-5)


def test_a_depth_among_clips_is_refused(toy_sdk, clips):
    clips[3, ..., 2] = np.sin(np.arange(17))
    with pytest.raises(GaitError, match=r"^walk 3: .*not a confidence"):
        toy_sdk.embed(clips)
