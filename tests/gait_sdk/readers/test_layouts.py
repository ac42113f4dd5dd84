"""One walk, written as people write it by hand, comes back as the same walk."""

import csv
import gzip
import io
import json
import random
from datetime import datetime, timedelta

import numpy as np
import pytest

from gait_sdk import GaitError, read_poses
from gait_sdk.poses.skeletons import COCO_JOINTS

SIZE = (1920, 1080)
ORDERS = {  # where each COCO joint goes
    17: range(17),
    18: (0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10),
    33: (0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28),
}
SPELLINGS = [
    lambda joint: joint,
    str.upper,
    lambda joint: joint.replace("_", " ").title(),
    lambda joint: joint[0] + joint.title().replace("_", "")[1:],
    lambda joint: joint[0].upper() + joint.split("_")[-1].title() if "_" in joint else "Nose",
    lambda joint: f"PoseLandmark.{joint.upper()}",
]
CLOCKS = [
    lambda n: {"frame": n},
    lambda n: {"Frame Number": n + 1},
    lambda n: {"frame_idx": n, "timestamp": n / 30},
    lambda n: {"image_id": f"clip2/img_{n:05}.png"},
    lambda n: {"timestamp_ms": round(n * 1000 / 30)},
    lambda n: {"time": round(n / 30, 4)},
    lambda n: {"timestamp": (datetime(2026, 1, 2, 23, 59, 59) + timedelta(seconds=n / 30)).isoformat()},
    lambda n: {"file": f"{datetime(2026, 1, 2) + timedelta(seconds=n / 30):%Y%m%d_%H%M%S_%f}.jpg"},
]


class Layout:
    """Random choices of names and nesting, the same for every frame of a file."""

    def __init__(self, seed):
        self.pick = (rng := random.Random(seed)).choice
        self.named = rng.random() < 0.5
        self.count = 17 if self.named else self.pick(list(ORDERS))
        prefix, first = self.pick(["", "kp", "landmark_", "keypoint "]), self.pick([0, 1])
        spell = self.pick(SPELLINGS)
        self.joints = [spell(COCO_JOINTS[j]) if self.named else f"{prefix}{j + first}" for j in range(self.count)]
        self.axes = (*self.pick(["xy", "XY"]), self.pick(["score", "conf", "visibility", "c"]))
        self.scale = self.pick([(1, 1, 1), (*SIZE, 1)])
        self.clock = self.pick(CLOCKS)
        self.people = self.pick([1, 1, 2])
        self.person = self.pick(["track_id", "person_id", "id"])
        self.key = self.pick(["keypoints", "landmarks", "pose", "joints", "kpts"])

    def points(self, pose):
        points = np.full((self.count, 3), (900, 500, 0.5))
        points[list(ORDERS[self.count])] = pose
        return (points / self.scale).tolist()

    def sure(self, pose):
        return [(joint, point) for joint, point in zip(self.joints, self.points(pose), strict=True) if point[2]]

    def fields(self, point):
        return dict(zip(self.axes, point, strict=True))

    def columns(self):
        pattern = self.pick(["{joint}_{axis}", "{axis}_{joint}", "{joint}.{axis}", "{joint} {axis} (px)"])
        return lambda pose: {
            pattern.format(joint=joint, axis=axis): value
            for joint, point in self.sure(pose)
            for axis, value in self.fields(point).items()
        }

    def cell(self):
        name = self.pick(["name", "part", "id", "label"])
        return self.pick(
            [
                lambda pose: {self.key: self.points(pose)},
                lambda pose: {self.key: [self.points(pose)]},
                lambda pose: {self.key: np.ravel(self.points(pose)).tolist()},
                lambda pose: {
                    self.key: [p[:2] for p in self.points(pose)],
                    "scores": [p[2] for p in self.points(pose)],
                },
                lambda pose: {self.key: dict(zip(self.axes, np.transpose(self.points(pose)).tolist(), strict=True))},
                lambda pose: {self.key: [self.fields(point) for point in self.points(pose)]},
                lambda pose: {self.key: [{name: joint, **self.fields(point)} for joint, point in self.sure(pose)]},
                lambda pose: {
                    self.key: [
                        {name: joint, "position": {"x": x, "y": y}, "score": c} for joint, (x, y, c) in self.sure(pose)
                    ]
                },
                lambda pose: {self.key: {joint: self.fields(point) for joint, point in self.sure(pose)}},
                lambda pose: {self.key: dict(self.sure(pose))},
                lambda pose: {self.key: [[f"kp {joint}", *point] for joint, point in self.sure(pose)]},
            ]
        )

    def records(self, walks, body):
        for frame, people in enumerate(zip(*walks, strict=True)):
            for person, pose in enumerate(people):
                yield self.clock(frame) | {self.person: person + 3} | body(pose)

    def table(self, walks):
        if (form := self.pick(["wide", "wide", "cell", "points", "long"])) == "long":
            rows = [
                {key: row[key] for key in row if key != "pose"} | {"joint": joint} | self.fields(point)
                for row in self.records(walks, lambda pose: {"pose": pose})
                for joint, point in self.sure(row["pose"])
            ]
        else:
            body = {"wide": self.columns(), "cell": self.cell(), "points": lambda pose: dict(self.sure(pose))}[form]
            rows = list(self.records(walks, body))
        if self.pick([True, True, False]) or form == "cell":
            text, names = io.StringIO(), list(dict.fromkeys(key for row in rows for key in row))
            writer = csv.DictWriter(text, names[:: self.pick([1, -1])], delimiter=self.pick(",;\t"))
            writer.writeheader()
            writer.writerows(rows)
            return "walk.csv", text.getvalue()
        return "walk.json", json.dumps(rows)

    def document(self, walks):
        body, people = self.pick([self.cell(), self.cell(), self.columns()]), self.pick(["people", "detections"])
        frames = [[body(pose) for pose in poses] for poses in zip(*walks, strict=True)]
        items = self.pick(
            [
                list(self.records(walks, body)),
                [self.clock(frame) | {people: each} for frame, each in enumerate(frames)],
                [{people: each} for each in frames],
                frames,
                {f"frame_{frame}": each for frame, each in enumerate(frames)},
                {str(frame): {people: each} for frame, each in enumerate(frames)},
                {str(p + 3): {str(frame): body(pose) for frame, pose in enumerate(w)} for p, w in enumerate(walks)},
                [{self.person: p + 3, "frames": list(map(body, walk))} for p, walk in enumerate(walks)],
            ]
        )
        if isinstance(items, list) and self.pick([False, False, True]):
            return "walk.jsonl", "".join(json.dumps(item) + "\n" for item in items)
        wrapped = {"video": "hall.mp4", "info": {"total_frames": 40}, self.pick(["data", "frames", "results"]): items}
        return "walk.json", json.dumps(self.pick([items, wrapped]), indent=self.pick([None, 1]))


def write(path, text):
    path.write_bytes(gzip.compress(text.encode(), 1) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize("seed", range(150))
def test_a_walk_in_a_random_layout(tmp_path, poses, seed, monkeypatch):
    layout = Layout(seed)
    if layout.pick([True, False]):  # as for a file a hundred times as long
        monkeypatch.setattr("gait_sdk.readers.json_text.CHUNK", 12_000)
        monkeypatch.setattr("gait_sdk.readers.tables._BLOCK", 9_000)
    walks = [poses[:40] + np.float32([500 * person, 0, 0]) for person in range(layout.people)]
    walks[0][:3, 3] = walks[0][20, 9] = 0
    name, text = layout.pick([layout.table, layout.document])(walks)
    tracks = read_poses(write(tmp_path / (name + layout.pick(["", "", ".gz"])), text), fps=30, image_size=SIZE)
    assert [track.fps for track in tracks] == pytest.approx([30] * len(walks), abs=0.05), text[:600]
    found = sorted((track.keypoints for track in tracks), key=lambda keypoints: keypoints[0, 0, 0])
    np.testing.assert_allclose(found, walks, atol=0.01, err_msg=text[:600])


def junk(rng, depth=0):
    """Nested values under the names that the mapper knows."""
    names = ["keypoints", "x", "y", "score", "frame", "id", "time", "people", "nose_x", "nose", "0", "1", "frame_1"]
    names += ["name", "fps", "width", "joint", "video", "image", "keypoint_names", "#0 frames", "", "bbox", "tracks"]
    kind = rng.randrange(10 if depth < 3 else 6)
    if kind < 4:
        return rng.choice(
            [None, True, 0, 1, -3, 0.5, 10**30, 10**400, float("nan"), float("inf"), "", "a", "7", "1.jpg"]
        )
    if kind < 6:
        return np.random.default_rng(rng.randrange(9)).uniform(0, 99, rng.choice(SHAPES)).tolist()
    if kind < 8:
        return [junk(rng, depth + 1) for _ in range(rng.randrange(4))]
    return {rng.choice(names): junk(rng, depth + 1) for _ in range(rng.randrange(5))}


SHAPES = [(0,), (2,), (17,), (51,), (58,), (17, 3), (3, 17), (1, 17, 2), (2, 17, 3), (33, 4), (17, 1), (9, 34)]


def spoil(value, rng):
    """Put junk at one random place, or under one more name."""
    if not isinstance(value, list | dict) or not value or rng.random() < 0.15:
        return junk(rng)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = spoil(value[key], rng)
    extra = junk(rng, 1)
    return value | extra if isinstance(value, dict) and isinstance(extra, dict) else value


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_the_mapper_raises_nothing_but_gait_errors(tmp_path, poses, seed, monkeypatch):
    monkeypatch.setattr("gait_sdk.readers.json_text.CHUNK", (1 << 18, 300)[seed % 2])
    for case in range(seed * 30, seed * 30 + 30):
        rng, layout = random.Random(case), Layout(case)
        name, text = layout.pick([layout.table, layout.document])([poses[: rng.choice([1, 3, 10])]] * layout.people)
        if name == "walk.json":
            value = json.loads(text)
            for _ in range(rng.randrange(1, 5)):
                value = spoil(value, rng)
            text = json.dumps(value)
        else:
            for _ in range(rng.randrange(1, 4)):
                at = rng.randrange(rng.choice([min(60, len(text)), len(text)]))
                text = (
                    text[:at]
                    + rng.choice([json.dumps(junk(rng, 2)), ",", '"', "\n", ""])
                    + text[at + rng.randrange(9) :]
                )
        try:
            tracks = read_poses(write(tmp_path / name, text), fps=rng.choice([None, 30]), image_size=SIZE)
        except GaitError as error:
            assert str(error).startswith(str(tmp_path))
        else:
            assert all(np.isfinite(track.keypoints).all() for track in tracks)
