"""A copy of a video with its tracks drawn in, as H.264 that browsers play."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from gait_sdk.drawing.overlay import draw_people
from gait_sdk.errors import GaitError, InputError, naming
from gait_sdk.files import private_path
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.video.decoding import Frame, Video

_MIN_SIDE = 360  # a smaller picture is enlarged, so that names can be read
_TICK = Fraction(1, 90_000)
_HIDDEN = np.array([1, 1, 1e-3], np.float32)  # a pose that places a label, and is too unsure to be drawn
_BT601 = 6  # FFmpeg's number for the matrix that its conversion from RGB uses


def draw_video(
    video: str | os.PathLike[str],
    out: str | os.PathLike[str],
    tracks: Sequence[PoseSequence],
    names: Sequence[str | None],
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Write an .mp4, without sound, in which each of the video's tracks bears its name from first frame to last."""
    if len(tracks) != len(names):
        raise InputError(f"there are {len(names)} names for {len(tracks)} tracks")
    with naming(video):
        source = Video.open(Path(video))
    with source:
        if Path(out).exists() and Path(out).samefile(video):
            raise InputError(f"{out} is the video itself, and would be lost")
        total = math.ceil(source.seconds)
        with private_path(out) as partial:
            for time in _encode(partial, _drawn(source, tracks, names), source.fps):
                if progress and time < total:
                    progress(int(time), total)
    if progress:
        progress(total, total)


def _drawn(
    frames: Iterable[Frame], tracks: Sequence[PoseSequence], names: Sequence[str | None]
) -> Iterator[tuple[float, np.ndarray]]:
    waiting = sorted(zip(tracks, names, strict=True), key=lambda pair: -pair[0].start_frame / pair[0].fps)
    in_view: list[tuple[PoseSequence, str | None]] = []
    zoom = 0
    for frame in frames:
        while waiting and _row(waiting[-1][0], frame.time) >= 0:
            in_view.append(waiting.pop())
        in_view = [(track, name) for track, name in in_view if _row(track, frame.time) < len(track)]
        zoom = zoom or min(4, math.ceil(_MIN_SIDE / min(frame.decoded.width, frame.decoded.height)))
        picture = frame.picture(zoom)
        if in_view:
            poses = np.stack([_pose(track, _row(track, frame.time)) for track, _ in in_view]) * [zoom, zoom, 1]
            picture = draw_people(picture, poses, [n for _, n in in_view], [t.track_id for t, _ in in_view])
        yield frame.time, picture


def _row(track: PoseSequence, time: float) -> int:
    return round(time * track.fps) - track.start_frame


def _pose(track: PoseSequence, row: int) -> np.ndarray:
    """While someone is hidden, their name stays where they were last seen."""
    seen = next((earlier for earlier in range(row, -1, -1) if track.keypoints[earlier, :, 2].any()), row)
    return track.keypoints[seen] if seen == row else track.keypoints[seen] * _HIDDEN


def _encode(path: Path, pictures: Iterable[tuple[float, np.ndarray]], fps: float) -> Iterator[float]:
    """Yields each picture's time once it is written."""
    if "libx264" not in av.codecs_available:
        raise GaitError("this build of PyAV has no H.264 encoder: install the wheel, with pip install av")
    with av.open(f"file:{path}", "w", "mp4", {"movflags": "faststart"}) as container:
        rate = Fraction(min(fps, 240)).limit_denominator(1001)
        stream: Any = container.add_stream("libx264", rate, {"preset": "veryfast"})
        encoder, to_yuv = stream.codec_context, VideoReformatter()
        stream.time_base = encoder.time_base = _TICK
        encoder.colorspace = _BT601
        for number, (time, picture) in enumerate(pictures):
            if not number:  # 4:2:0, the only sampling that every browser plays, needs even sides
                encoder.height, encoder.width = (side + side % 2 for side in picture.shape[:2])
            rgb = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame = to_yuv.reformat(rgb, encoder.width, encoder.height, "yuv420p", dst_colorspace=Colorspace.ITU601)
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            container.mux(stream.encode(frame))
            yield time
        container.mux(stream.encode())
