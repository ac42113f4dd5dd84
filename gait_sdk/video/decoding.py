"""A video's frames as a player shows them: at the file's own times, upright, and with square pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gait_sdk.errors import InputError

MAX_PIXELS = 8192 * 8192
MAX_SECONDS = 7 * 24 * 3600
_THUMBNAIL = (192, 128)
_DEFAULT_FPS = 25
_REORDERING_SECONDS = 0.5  # a clock that goes back further than this has started again
_MISSING_SECONDS = 1.0  # a sound track often outlasts the pictures by a little
_DECODING_TIMES_ONLY = ("avi", "asf")  # the display times that FFmpeg makes up for them are out of order
# FFmpeg goes by a file's contents, and would follow a playlist named walk.mp4 to other files or to the network.
_FILE_ONLY = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,avi,matroska,asf,flv,ogg,mpeg,mpegts,mpegvideo,dhav,h264,hevc",
}


class Converter:
    """Decoded frames to arrays. Every picture gets the first one's size, should a camera change it on the way."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        self._width, self._height = round(first.width * pixel_aspect), first.height
        if not 0 < self._width * self._height <= MAX_PIXELS:
            raise InputError(f"its pictures are {self._width}×{self._height}, and the limit is 8192×8192")
        self._quarter_turns = round(first.rotation / 90)
        self._to_rgb, self._to_grey = VideoReformatter(), VideoReformatter()

    def picture(self, frame: av.VideoFrame, zoom: int) -> np.ndarray:
        rgb = self._to_rgb.reformat(frame, zoom * self._width, zoom * self._height, "rgb24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(rgb, self._quarter_turns))

    def thumbnail(self, frame: av.VideoFrame) -> np.ndarray:
        return self._to_grey.reformat(frame, *_THUMBNAIL, "gray", interpolation="POINT", threads=1).to_ndarray()


@dataclass(frozen=True)
class Frame:
    """Colours are converted only when asked for, since that costs as much as decoding."""

    time: float  # seconds
    decoded: av.VideoFrame
    converter: Converter

    def picture(self, zoom: int = 1) -> np.ndarray:
        """RGB uint8 [height, width, 3]."""
        return self.converter.picture(self.decoded, zoom)

    def thumbnail(self) -> np.ndarray:
        """Grey int16 [128, 192], in any orientation."""
        return self.converter.thumbnail(self.decoded).astype(np.int16)


class Video:
    """Iterate over it once, for frames whose times rise from 0."""

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        try:
            self._stream = _main_stream(container)
        except InputError:
            container.close()
            raise
        stream = self._stream
        self.fps = float(stream.guessed_rate or stream.average_rate or _DEFAULT_FPS)  # nominal: frames may be uneven
        self.seconds = _duration(container, stream)  # as the header says; 0 where it does not
        self.reached = 0.0  # the end of the latest frame
        self._bad_packets = 0

    @classmethod
    def open(cls, path: Path) -> "Video":
        if not path.stat().st_size or not path.is_file():
            raise InputError("the file is empty" if path.is_file() else "not a regular file")
        try:
            video = cls(av.open(f"file:{path}", container_options=_FILE_ONLY))
        except PermissionError:
            raise
        except av.FFmpegError as error:
            raise InputError("not a video, or one that is damaged or was cut short before its index") from error
        video._stream.codec_context.thread_type = "AUTO"  # this delays frames, so a camera does without it
        return video

    def __enter__(self) -> "Video":
        return self

    def __exit__(self, *error: object) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Frame]:
        converter, offset, last, step = None, 0.0, -1.0, 1 / self.fps
        for decoded in self._decode():
            stamp = self._stamp(decoded)
            if converter is None:
                converter = Converter(decoded, float(self._stream.sample_aspect_ratio or 1))
                time, offset = 0.0, -(stamp or 0.0)
            elif stamp is None:
                time = last + step
            elif (time := stamp + offset) < last - _REORDERING_SECONDS:  # recordings joined end to end
                time, offset = last + step, last + step - stamp
            elif time <= last:
                continue
            if time > MAX_SECONDS:
                raise InputError(f"its timestamps span more than {MAX_SECONDS // 86400} days: split the recording")
            last, self.reached = time, time + step
            yield Frame(time, decoded, converter)
        if converter is None:
            raise InputError("no picture in it can be decoded: it is damaged or cut short")

    @property
    def damage(self) -> str | None:
        """What was wrong with the file, once it has been read to its end."""
        if self.seconds - self.reached > _MISSING_SECONDS:
            return f"the file is cut short, at {self.reached:.1f} s of {self.seconds:.1f} s"
        return f"the file is damaged: {self._bad_packets:,} of its frames cannot be read" if self._bad_packets else None

    def _stamp(self, decoded: av.VideoFrame) -> float | None:
        if self._container.format.name not in _DECODING_TIMES_ONLY:
            return decoded.time
        return None if decoded.dts is None else float(decoded.dts * (self._stream.time_base or 0))

    def _decode(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self._bad_packets += 1
        except av.FFmpegError:
            self._bad_packets += 1


def _main_stream(container: InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream):
        raise InputError("it holds no pictures: it is sound alone, or was cut short")
    if stream.codec_context is None:
        raise InputError("PyAV has no decoder for its codec: convert it to H.264 with the camera's own software")
    return stream


def _duration(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        # For a truncated AVI, FFmpeg shortens the duration and leaves the count of frames.
        return float(max(stream.duration, stream.frames if container.format.name == "avi" else 0) * stream.time_base)
    return max(0, (container.duration or 0) - (container.start_time or 0)) / av.time_base
