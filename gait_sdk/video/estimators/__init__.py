"""Pose estimators behind one interface: a picture in, its people's keypoints out."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from gait_sdk.errors import GaitError, InputError
from gait_sdk.video.sources import NEEDS_EXTRA

if TYPE_CHECKING:
    import numpy as np


class Estimator(Protocol):
    """Pictures come in the order of their times, except that a look ahead may precede those that it skipped."""

    @property
    def name(self) -> str:
        """Stored with each walk, since walks from different estimators compare badly."""

    def __call__(self, picture: np.ndarray, /) -> Any:
        """RGB uint8 [height, width, 3] → [people, joints, 2 or 3] in pixels, or an adapter's `PoseFrame`."""


@contextmanager
def open_estimator(choice: str | Estimator | None) -> Iterator[Estimator]:
    """An estimator for one video: "rtmpose", "rtmpose:FOLDER", "mediapipe", the caller's own, or the one installed."""
    if choice is None:
        choice = "rtmpose" if find_spec("rtmlib") else "mediapipe" if find_spec("mediapipe") else None
        if choice is None:
            raise GaitError(NEEDS_EXTRA)
    if not isinstance(choice, str):
        if not callable(choice) or not isinstance(getattr(choice, "name", None), str):
            raise InputError("an estimator of your own is called with a picture, and has a `name`")
        yield choice
        return
    name, _, folder = choice.partition(":")
    if name.lower() == "rtmpose":
        from gait_sdk.video.estimators.rtmpose import load_rtmpose

        yield load_rtmpose(Path(folder).expanduser().absolute() if folder else None)
    elif choice.lower() == "mediapipe":
        from gait_sdk.video.estimators.mediapipe import MediaPipe

        with closing(MediaPipe()) as estimator:  # it follows a person from picture to picture, so is never shared
            yield estimator
    else:
        raise InputError(f"the estimator must be rtmpose, rtmpose:FOLDER or mediapipe, not {choice!r:.60}")


def estimate(estimator: Estimator, picture: np.ndarray) -> np.ndarray:
    """The people in a picture, as float32 [people,17,3]."""
    from gait_sdk.adapters.frame import PoseFrame, make_frame

    found = estimator(picture)
    people = (found if isinstance(found, PoseFrame) else make_frame([] if found is None else found)).keypoints
    return people[people[..., 2].any(1)].astype("float32", copy=False)
