"""OUMVLP-Pose, from `00001/000_00/` with one JSON per frame, or OpenGait's pickles in `00001/00/000/`."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import ANKLES, to_coco
from gait_sdk.tracking import split_tracks
from training.datasets.dataset import Protocol, Skipped
from training.datasets.labels import view_label
from training.datasets.layouts.frames import Damage, folders_at, frame_numbers, on_timeline, read_walk_folder
from training.datasets.source import Entry, Labels, Options, Source, walk_or_skipped

PROTOCOL = Protocol("OUMVLP-Pose", both_figures=True)
PATTERN = r"\d{5}/(\d{3}_0[01]/[^/]+\.json|0[01]/\d{3}/[^/]+\.pkl)"
FPS = 25.0
LAST_TRAINING_PERSON = 10305
_WALK = re.compile(r"(?P<id>[0-9]{5})/(?:(?P<view>[0-9]{3})_(?P<take>0[01])|(?P<take2>0[01])/(?P<view2>[0-9]{3}))")


def source(path: Path, options: Options) -> Source:
    return Source(PROTOCOL, [path], partial(_read, path, options.fps or FPS))


def _read(root: Path, fps: float) -> Iterator[Entry]:
    damage = Damage()
    for folder, name in _walk_folders(root):
        found = _WALK.fullmatch(name)
        if not found:
            yield Skipped(name, "not named as OUMVLP-Pose's walks are, such as 00001/000_00")
            continue
        person, in_gallery = int(found["id"]), (found["take"] or found["take2"]) == "01"
        test = person % 2 == 0 or person > LAST_TRAINING_PERSON
        view = view_label(found["view"] or found["view2"])
        labels = Labels(name, found["id"], view, "", test, in_gallery, not in_gallery)
        yield walk_or_skipped(labels, partial(read_walk_folder, folder, damage, ".json", _read_frames), fps)
    yield from damage.notes()


def _walk_folders(root: Path) -> Iterator[tuple[Path, str]]:
    for folder, name in folders_at(root, 2):
        if folder.name in ("00", "01"):
            yield from ((inner, f"{name}/{view}") for inner, view in folders_at(folder, 1))
        else:
            yield folder, name


def _read_frames(files: list[tuple[str, bytes]], damage: Damage) -> np.ndarray:
    numbers: list[int] = []
    detections: list[np.ndarray] = []
    for number, (name, content) in zip(frame_numbers([name for name, _ in files]), files, strict=True):
        try:
            people = [
                np.array(p["pose_keypoints_2d"], np.float32).reshape(18, 3) for p in json.loads(content)["people"]
            ]
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            damage.add(name)
            continue
        numbers += [number] * len(people)
        detections += people
    if not detections:
        raise GaitError("nobody in any frame")
    poses = to_coco(np.stack(detections))
    walk = on_timeline(numbers, poses)
    if len(set(numbers)) == len(numbers):
        return walk
    tracks = split_tracks(np.array(numbers), poses, FPS)
    if not tracks:
        raise GaitError("nobody in any frame")
    return max(tracks, key=_footwork).keypoints


def _footwork(track: PoseSequence) -> float:
    """How far the ankles travel: the walker's go further than a bystander's or a false detection's."""
    ankles = track.keypoints[:, ANKLES]
    step = np.linalg.norm(np.diff(ankles[..., :2], axis=0), axis=-1)
    return float((step * np.minimum(ankles[1:, :, 2], ankles[:-1, :, 2])).sum())
