"""Simulated walks, written as each estimator saves them. Joint orders are spelled out here, not taken from the SDK."""

import json

import numpy as np
import pytest

SIZE = (1920, 1080)
PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
COCO = ["nose", *(f"{side}_{part}" for part in PAIRS for side in ("left", "right"))]
_ARMS = [f"{side}_{part}" for side in ("right", "left") for part in ("shoulder", "elbow", "wrist")]
_LEGS = [f"{side}_{part}" for side in ("right", "left") for part in ("hip", "knee", "ankle")]
_FACE = ["right_eye", "left_eye", "right_ear", "left_ear"]
OPENPOSE_18 = ["nose", "neck", *_ARMS, *_LEGS, *_FACE]
BODY_25 = ["nose", "neck", *_ARMS, "mid_hip", *_LEGS, *_FACE, *["foot"] * 6]
MEDIAPIPE = [
    "nose",
    *(f"{side}_eye{part}" for side in ("left", "right") for part in ("_inner", "", "_outer")),
    *("left_ear", "right_ear", "mouth_left", "mouth_right"),
    *(
        f"{side}_{part}"
        for part in (
            "shoulder",
            "elbow",
            "wrist",
            "pinky",
            "index",
            "thumb",
            "hip",
            "knee",
            "ankle",
            "heel",
            "foot_index",
        )
        for side in ("left", "right")
    ),
]
WHOLE_BODY = COCO + [f"extra-{number}" for number in range(116)]

WRITERS = {}


def writer(name):
    def register(function):
        WRITERS[function.__name__] = (name, function)
        return function

    return register


def arrange(pose, joints):
    """Joints that COCO lacks go far away, so that picking one by mistake shows."""
    return np.array([pose[COCO.index(joint)] if joint in COCO else (7, 9, 0.5) for joint in joints], float)


def flat(pose, joints=COCO):
    return arrange(pose, joints).ravel().tolist()


def instance(pose, joints=COCO):
    pose = arrange(pose, joints)
    return {"keypoints": pose[:, :2].tolist(), "keypoint_scores": pose[:, 2].tolist(), "bbox": [[0, 0, 9, 9]]}


def landmarks(pose):
    """MediaPipe's x, y, z and visibility."""
    return np.insert(arrange(pose, MEDIAPIPE) / (*SIZE, 1), 2, -0.2, axis=1)


def save_json(path, value):
    path.write_text(json.dumps(value))


def save_table(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def columns(joints, axes, pattern="{joint}_{axis}"):
    return [pattern.format(joint=joint, axis=axis) for joint in joints for axis in axes]


# Each writer takes {frame number: [people,17,3]}.


@writer("openpose")
def openpose(path, frames):
    path.mkdir()
    for number, people in frames.items():
        people = [{"person_id": [-1], "pose_keypoints_2d": flat(pose, BODY_25)} for pose in people]
        save_json(path / f"cam1_{number:012}_keypoints.json", {"version": 1.3, "people": people})


@writer("alphapose-results.json")
def alphapose(path, frames):
    records = [
        {"image_id": f"{number}.jpg", "category_id": 1, "keypoints": flat(pose), "score": 2.9, "idx": [0.0]}
        for number in sorted(frames, key=str)
        for pose in frames[number]
    ]
    save_json(path, records)


@writer("halpe.json")
def alphapose_halpe(path, frames):
    joints = WHOLE_BODY[:26]
    save_json(
        path, [{"image_id": f"{n}.jpg", "keypoints": flat(p, joints), "idx": 0} for n in frames for p in frames[n]]
    )


@writer("keyed.json")
def alphapose_keyed(path, frames):
    people = {n: [{"pose_keypoints_2d": flat(pose, OPENPOSE_18)} for pose in frames[n]] for n in frames}
    save_json(path, {f"{n}.jpg": {"version": "AlphaPose v0.3", "people": people[n]} for n in sorted(frames, key=str)})


@writer("coco.json")
def coco(path, frames):
    save_json(path, [{"image_id": n, "category_id": 1, "keypoints": flat(p)} for n in frames for p in frames[n]])


@writer("results_walk.json")
def mmpose_demo(path, frames):
    info = [{"frame_id": n, "instances": [instance(pose, WHOLE_BODY) for pose in frames[n]]} for n in frames]
    save_json(path, {"meta_info": {"keypoint_id2name": dict(enumerate(WHOLE_BODY))}, "instance_info": info})


@writer("inferencer.json")
def mmpose_inferencer(path, frames):
    save_json(path, [{"frame_id": n, "instances": [instance(pose) for pose in frames[n]]} for n in frames])


@writer("predictions")
def mmpose_pictures(path, frames):
    path.mkdir()
    for number, people in frames.items():
        save_json(path / f"{number}.json", [instance(pose) for pose in people])


@writer("predict")
def ultralytics(path, frames):
    (path / "labels").mkdir(parents=True)
    for number, people in frames.items():
        rows = [[0, 0.5, 0.5, 0.1, 0.3, *(pose / (*SIZE, 1)).ravel(), 0.91] for pose in people]
        text = "".join(" ".join(f"{value:g}" for value in row) + "\n" for row in rows)
        (path / "labels" / f"cam2_{number}.txt").write_text(text)


@writer("gaitgraph.csv")
def gaitgraph(path, frames):
    rows = [[f"./001-nm-01-090/{n:06}.jpg", *flat(pose)] for n in frames for pose in frames[n]]
    save_table(path, [["image_name", *columns(COCO, "xyz")], *rows])


@writer("mediapipe.csv")
def mediapipe(path, frames):
    header = ["video_name", "frame", *columns(range(33), ("x", "y", "z", "vis"), "{axis}_{joint}")]
    save_table(path, [header, *(["hall", n, *landmarks(pose).ravel()] for n in frames for pose in frames[n])])


@writer("landmarks.csv")
def row_per_joint(path, frames):
    rows = [
        [number, person, f"PoseLandmark.{joint.upper()}", *values]
        for number, people in frames.items()
        for person, pose in enumerate(people)
        for joint, values in zip(MEDIAPIPE, landmarks(pose), strict=True)
    ]
    save_table(path, [["frame", "person_id", "landmark", "x", "y", "z", "visibility"], *rows])


@writer("named.csv")
def named(path, frames):
    joints = [joint[0].upper() + joint.split("_")[1].title() if "_" in joint else joint for joint in OPENPOSE_18]
    rows = [[n, *flat(pose, OPENPOSE_18)] for n in frames for pose in frames[n]]
    save_table(path, [["Frame", *columns(joints, ("X", "Y", "Score"), "{joint}.{axis}")], *rows])


@writer("deeplabcut.csv")
def deeplabcut(path, frames):
    count = max(map(len, frames.values()))
    header = [
        ["scorer", *["DLC_resnet50"] * 51 * count],
        ["individuals", *(f"individual{person}" for person in range(count) for _ in range(51))],
        ["bodyparts", *columns(COCO[::-1], "xyc", "{joint}") * count],
        ["coords", *["x", "y", "likelihood"] * 17 * count],
    ]
    rows = [[n, *(value for pose in frames[n] for value in flat(pose, COCO[::-1]))] for n in frames]
    save_table(path, [row for row in header if count > 1 or row[0] != "individuals"] + rows)


@writer("walk.npz")
def npz(path, frames):
    poses = np.concatenate(list(frames.values()))
    np.savez(path, keypoints=poses[..., :2], scores=poses[..., 2], frames=[n for n in frames for _ in frames[n]])


@pytest.fixture(params=WRITERS)
def any_format(request):
    return request.param


@pytest.fixture
def save(tmp_path):
    """save(format, walk or {frame number: people}) → the path to read."""

    def save(format, frames):
        name, write = WRITERS[format]
        write(tmp_path / name, frames if isinstance(frames, dict) else dict(enumerate(frames[:, None])))
        return tmp_path / name

    return save


@pytest.fixture
def poses(walk):
    """A walk whose joints differ in confidence, so that losing the confidences shows."""
    poses = walk(seconds=2.0)
    poses[..., 2] = np.linspace(0.7, 0.95, 17)
    return poses


@pytest.fixture
def table(tmp_path):
    """table(poses, **columns) → the path of a CSV file with a row for each pose."""

    def write(poses, axes=("x", "y", "conf"), separator=",", **extra):
        rows = [[*extra, *(f"{joint}_{axis}" for joint in COCO for axis in axes)]]
        rows += [[*cells, *pose.ravel()] for pose, *cells in zip(poses, *extra.values(), strict=True)]
        (tmp_path / "walk.csv").write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
        return tmp_path / "walk.csv"

    return write
