"""Videos of simulated walkers, for the benchmark and the tests."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import count
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

from gait_sdk.poses.skeletons import ANKLES, HIPS, SHOULDERS

_SKIN, _HAIR, _SHIRT, _TROUSERS, _SHOES = "#e0ac88", "#3a2414", "#b03030", "#2c4070", "#181818"


def write_video(
    path: Path,
    pictures: Iterable[np.ndarray],
    times: Iterable[float] | None = None,
    fps: int = 30,
    rotation: int = 0,
    pixel_aspect: Fraction = Fraction(1),
    faststart: bool = False,
    crf: int = 18,
) -> Path:
    """H.264 that shows `pictures` once a player has applied the `rotation` and `pixel_aspect` in its header."""
    with av.open(str(path), "w", options={"movflags": "faststart"} if faststart else {}) as container:
        stream = container.add_stream(
            "libx264", fps, {"preset": "ultrafast", "crf": str(crf), "x264-params": "bframes=2"}
        )
        encoder, tick = stream.codec_context, Fraction(1, fps if times is None else 90_000)
        stream.time_base = encoder.time_base = tick
        encoder.sample_aspect_ratio = pixel_aspect
        if rotation:
            stream.set_display_rotation(rotation)
        clock = (number / fps for number in count()) if times is None else times
        for number, (picture, time) in enumerate(zip(pictures, clock, strict=False)):
            stored = np.ascontiguousarray(np.rot90(picture, -rotation // 90))
            if not number:
                encoder.width, encoder.height = int(stored.shape[1] / pixel_aspect), stored.shape[0]
            frame = av.VideoFrame.from_ndarray(stored, "rgb24")
            frame.pts, frame.time_base = round(time / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def crossing(poses: np.ndarray, size: tuple[int, int] = (640, 360)) -> np.ndarray:
    """A walk [T,17,3], at over half the picture's height, and moved so that it crosses the picture."""
    hips = poses[:, HIPS, :2].mean(1, keepdims=True)
    body = poses[..., :2] - hips
    heights = np.polyval(np.polyfit(np.arange(len(body)), np.ptp(body[..., 1], axis=1), 2), np.arange(len(body)))
    course = np.linspace([0.15, 0.48], [0.85, 0.48], len(body))[:: 1 if hips[-1, 0, 0] > hips[0, 0, 0] else -1] * size
    return np.dstack([body * (0.55 * size[1] / heights)[:, None, None] + course[:, None], poses[..., 2]])


def render(pose: np.ndarray | None, size: tuple[int, int] = (640, 360)) -> np.ndarray:
    """A dressed figure in a bare room, which a real estimator takes for a person. `pose` is [17, 2 or 3]."""
    image = Image.new("RGB", size, "#c8ccc4")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, size[1] * 0.6, *size), "#98948c")
    if pose is None:
        return np.asarray(image)
    joints = pose[:, :2]
    neck, pelvis = joints[SHOULDERS].mean(0), joints[HIPS].mean(0)
    torso, head = float(np.linalg.norm(neck - pelvis)), joints[3:5].mean(0)
    forward = np.array([np.sign(joints[0, 0] - head[0]), 0]) * torso

    def stroke(points: Sequence[np.ndarray], width: float, colour: str) -> None:
        pen.line([tuple(point.tolist()) for point in points], colour, round(width * torso))
        for point in points:
            pen.circle(point.tolist(), width * torso / 2, colour)

    def limbs(side: int, shade: str) -> None:
        shoulder, elbow, wrist, hip, knee, ankle = joints[5 + side : ANKLES.stop : 2]
        stroke([hip, knee, ankle], 0.24, _TROUSERS)
        stroke([ankle, ankle + 0.25 * forward], 0.16, _SHOES)
        stroke([elbow, wrist], 0.14, _SKIN)
        stroke([shoulder, elbow], 0.18, shade)

    limbs(0, "#802020")
    stroke([neck, head], 0.2, _SKIN)
    stroke([0.85 * neck + 0.15 * pelvis, 0.1 * neck + 0.9 * pelvis], 0.5, _SHIRT)
    pen.polygon([tuple(joints[joint].tolist()) for joint in (5, 6, 12, 11)], _SHIRT)
    limbs(1, "#d04848")
    stroke([head - [0, 0.05 * torso]], 0.44, _HAIR)
    stroke([head + 0.05 * forward + [0, 0.05 * torso]], 0.36, _SKIN)
    stroke([joints[0]], 0.07, "#c88c68")
    for eye in joints[1:3]:
        stroke([eye], 0.045, _SHOES)
    return np.asarray(image)


class Playback:
    """An estimator that costs nothing. `picture(n)` is a bar of length n, and for it this returns `poses[n]`."""

    name = "playback"

    def __init__(self, poses: np.ndarray) -> None:
        self.poses, self.calls = poses, 0

    def picture(self, number: int | None) -> np.ndarray:
        picture = np.zeros((32, 4 * len(self.poses) + 16, 3), np.uint8)
        if number is not None:
            picture[:16, : 4 * (number + 1)] = 255
        return picture

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        self.calls += 1
        length = round(np.count_nonzero(picture[8, :, 0] > 127) / 4)
        return self.poses[max(length - 1, 0) : length]
