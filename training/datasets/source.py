"""What a layout hands to the cache: walks one at a time, and word of whatever it could not read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.units import ImageSize
from training.datasets.dataset import Protocol, Skipped


@dataclass(frozen=True)
class Options:
    fps: float | None = None
    image_size: ImageSize | None = None


@dataclass(frozen=True)
class Labels:
    name: str
    subject: str
    view: str = ""
    condition: str = ""
    test: bool = False
    in_gallery: bool = False
    is_probe: bool = False


@dataclass(frozen=True)
class Walk:
    labels: Labels
    poses: PoseSequence


@dataclass(frozen=True)
class Note:
    text: str


Entry = Walk | Skipped | Note


@dataclass(frozen=True)
class Source:
    protocol: Protocol
    files: list[Path]  # files and folders: a change in any of them outdates the cache
    read: Callable[[], Iterator[Entry]]


def walk_or_skipped(labels: Labels, keypoints: Callable[[], np.ndarray], fps: float) -> Walk | Skipped:
    """One bad walk among thousands is reported, and does not stop the rest."""
    try:
        poses = PoseSequence(keypoints(), fps)
        if not poses.keypoints[..., 2].any():
            raise GaitError("nobody in any frame")
    except GaitError as error:
        return Skipped(labels.name, str(error))
    except OSError as error:
        return Skipped(labels.name, f"cannot read it: {error.strerror}")
    return Walk(labels, poses)
