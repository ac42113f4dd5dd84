"""A video or a camera as the frames that a `GaitStream` takes."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gait_sdk.errors import naming
from gait_sdk.video.estimators import Estimator, estimate, open_estimator
from gait_sdk.video.sources import check_extra, is_live

check_extra()

from gait_sdk.video.decoding import Video  # noqa: E402
from gait_sdk.video.extraction import NOBODY, find_people  # noqa: E402
from gait_sdk.video.live import Camera  # noqa: E402
from gait_sdk.video.skipping import MotionGate  # noqa: E402


class Feed(NamedTuple):
    estimator: str
    frames: Iterator[tuple[float, np.ndarray]]  # rising times, each with its poses [people,17,3]


@contextmanager
def open_feed(source: str, estimator: str | Estimator | None = None) -> Iterator[Feed]:
    """`source` is a video file, a webcam's number or an RTSP URL. A camera's frames never run out."""
    with ExitStack() as stack:
        model = stack.enter_context(open_estimator(estimator))
        if is_live(source):
            frames = _newest_people(stack.enter_context(closing(Camera(source))), model)
        else:
            with naming(source):
                frames = find_people(stack.enter_context(Video.open(Path(source))), model)
        yield Feed(model.name, frames)


def _newest_people(camera: Camera, estimator: Estimator) -> Iterator[tuple[float, np.ndarray]]:
    """Time goes on while the camera is lost, so that its tracks end."""
    gate, last = MotionGate(), -math.inf
    for frame in camera:
        time, people = camera.now() if frame is None else frame.time, NOBODY
        if time <= last:
            continue
        if frame is not None and gate.wants(frame):
            people = estimate(estimator, frame.picture())
            gate.record(frame, occupied=bool(len(people)))
        last = time
        yield time, people
