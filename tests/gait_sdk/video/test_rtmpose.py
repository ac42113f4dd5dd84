"""rtmlib's own code, on small models with the inputs and outputs of its makers'."""

import shutil
import zipfile

import numpy as np
import pytest
import rtmlib
from onnx import TensorProto, helper, numpy_helper

from benchmarks.footage import write_video
from gait_sdk import GaitError, read_poses
from gait_sdk.video.estimators.rtmpose import RTMPose, load_rtmpose

BOXES = np.array([[[40, 40, 100, 120, 1], [240, 40, 300, 120, 1]]], np.float32)
JOINTS = np.stack([96 + 20 * (-1) ** np.arange(17), 40 + 10 * np.arange(17)], 1)  # in the 192×256 crop


def save(path, size, nodes, outputs, constants):
    graph = helper.make_graph(
        nodes,
        path.stem,
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, ["batch", 3, *size])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    path.write_bytes(model.SerializeToString())


@pytest.fixture
def weights(tmp_path):
    """A detector that sees two people in a red picture and none in any other, and joints that are always the same."""
    folder = tmp_path / "weights"
    folder.mkdir()
    nodes = [
        helper.make_node("Gather", ["input", "red"], ["channel"], axis=1),
        helper.make_node("ReduceMax", ["channel"], ["peak"], keepdims=0),
        helper.make_node("Greater", ["peak", "bright"], ["seen"]),
        helper.make_node("Where", ["seen", "boxes", "nothing"], ["dets"]),
    ]
    constants = {"red": np.array(2), "bright": np.array(200, np.float32), "boxes": BOXES, "nothing": 0 * BOXES}
    save(folder / "yolox_tiny.onnx", (416, 416), nodes, ["dets"], constants)
    peaks = {
        axis: 0.9 * np.eye(bins, dtype=np.float32)[None, 2 * JOINTS[:, i]]
        for i, (axis, bins) in enumerate({"x": 384, "y": 512}.items())
    }
    nodes = [helper.make_node("Identity", [axis], [f"simcc_{axis}"]) for axis in peaks]
    save(folder / "rtmpose-s.onnx", (256, 192), nodes, ["simcc_x", "simcc_y"], peaks)
    return folder


def picture(channel):
    return np.broadcast_to(np.eye(3, dtype=np.uint8)[channel] * 255, (240, 416, 3))


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "hall.mp4", [picture(2)] * 5 + [picture(0)] * 15)


@pytest.fixture
def makers(tmp_path, monkeypatch):
    """A folder in place of the makers' server."""
    urls = {part: (tmp_path / f"{part}.zip").as_uri() for part in ("det", "pose")}
    monkeypatch.setitem(rtmlib.Body.MODE, "balanced", urls)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "cache"))
    yield tmp_path
    load_rtmpose.cache_clear()


def test_everyone_is_found_and_no_figure_is_drawn_on_an_empty_picture(weights, capsys):
    estimator = RTMPose(weights)
    assert not len(estimator(picture(2)).keypoints)
    people = estimator(picture(0)).keypoints
    crop = (JOINTS - [96, 128]) * 100 / 256  # a box 80 high, and a quarter more around it
    np.testing.assert_allclose(people[..., :2], [crop + centre for centre in ([70, 80], [270, 80])], atol=1e-3)
    assert not capsys.readouterr().out


def test_the_makers_archives_may_be_unpacked_into_the_folder(weights, video):
    for file in list(weights.iterdir()):
        (weights / "onnx" / file.stem).mkdir(parents=True)
        shutil.move(file, weights / "onnx" / file.stem / "end2end.onnx")
    tracks = read_poses(video, estimator=f"rtmpose:{weights}")
    assert [(track.start_frame, len(track), track.estimator) for track in tracks] == [(5, 15, "rtmpose")] * 2


def test_it_is_the_default_and_fetches_its_weights(weights, video, makers):
    for part, name in {"det": "yolox_tiny.onnx", "pose": "rtmpose-s.onnx"}.items():
        with zipfile.ZipFile(makers / f"{part}.zip", "w") as archive:
            archive.write(weights / name, "model/end2end.onnx")
    assert [track.estimator for track in read_poses(video)] == ["rtmpose"] * 2


def test_weights_that_cannot_be_had_name_the_way_out(weights, video, makers):
    with pytest.raises(GaitError, match=r"weights cannot be fetched.*rtmpose:FOLDER"):
        read_poses(video)
    with pytest.raises(GaitError, match="holds 0 yolox models"):
        read_poses(video, estimator=f"rtmpose:{weights / 'typo'}")
    (weights / "rtmpose-s.onnx").write_text("<html>")
    with pytest.raises(GaitError, match=r"rtmpose-s\.onnx cannot be loaded"):
        read_poses(video, estimator=f"rtmpose:{weights}")
