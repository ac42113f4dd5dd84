"""A webcam or an RTSP camera: always its newest frame, and a new connection when one is lost."""

import math
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import av

from gait_sdk.errors import GaitError
from gait_sdk.logs import get_logger
from gait_sdk.video.decoding import Frame, Video

TIMEOUT = 5.0  # seconds without data
RETRY = 1.0
_MAX_DRIFT = 1.0  # seconds between the camera's clock and ours, before its times are set by ours again
# Over UDP, lost packets smear the picture. Probing for as long as FFmpeg likes would miss the first walk.
_RTSP = {"rtsp_transport": "tcp", "allowed_media_types": "video", "analyzeduration": "500000"}

_log = get_logger(__name__)


class Camera:
    """Decodes on a thread of its own, so frames that the reader is too slow for are dropped and never queue up.

    Times are seconds since 1970, at the camera's own spacing. While it is out of reach, the reader gets None now and
    then. Only the first connection's failure is an error: that is how a wrong address or password shows.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._newest: Frame | Exception | None = None
        self._arrived, self._closed = threading.Condition(), threading.Event()
        self._epoch = time.time() - time.monotonic()  # the wall clock may be set back later
        self._last = -math.inf
        self._thread = threading.Thread(target=self._run, args=(self._connect(),), name="gait camera", daemon=True)
        self._thread.start()

    def now(self) -> float:
        return self._epoch + time.monotonic()

    def __iter__(self) -> Iterator[Frame | None]:
        while True:
            with self._arrived:
                self._arrived.wait_for(lambda: self._newest is not None, RETRY)
                newest, self._newest = self._newest, None
            if isinstance(newest, Exception):
                raise newest
            yield newest

    def close(self) -> None:
        self._closed.set()
        self._thread.join(TIMEOUT + RETRY)

    def _connect(self) -> Video:
        try:
            address, driver, options = _locate(self._source)
            return Video(av.open(address, "r", driver, container_options=options, timeout=TIMEOUT))
        except av.FFmpegError as error:
            cause = "it does not answer" if isinstance(error, av.ExitError) else error.strerror
            raise GaitError(f"cannot open camera {self._source}: {cause}") from None

    def _run(self, video: Video | None) -> None:
        try:
            while video is not None:
                with video, suppress(GaitError):
                    self._receive(video)
                video = self._reconnect()
        except Exception as error:  # the reader must not wait for a dead thread
            self._offer(error)

    def _receive(self, video: Video) -> None:
        start = -math.inf
        for frame in video:
            if self._closed.is_set():
                return
            if abs(start + frame.time - self.now()) > _MAX_DRIFT:
                start = self.now() - frame.time
            if start + frame.time > self._last:
                self._last = start + frame.time
                self._offer(replace(frame, time=self._last))

    def _reconnect(self) -> Video | None:
        if not self._closed.is_set():
            _log.warning("lost camera %s: trying again every %g s", self._source, RETRY)
        while not self._closed.wait(RETRY):
            with suppress(GaitError):
                video = self._connect()
                _log.warning("camera %s is back", self._source)
                return video
        return None

    def _offer(self, newest: Frame | Exception) -> None:
        with self._arrived:
            self._newest = newest
            self._arrived.notify()


def _locate(source: str) -> tuple[str, str, dict[str, Any]]:
    """FFmpeg's address, driver and options for a camera."""
    if not source.isdecimal():
        return source, "rtsp", _RTSP
    number = int(source)
    if platform.system() == "Darwin":
        return f"{number}:none", "avfoundation", {"framerate": "30"}  # its default, 29.97, is one that few offer
    if platform.system() != "Windows":
        return f"/dev/video{number}", "v4l2", {}
    webcams = [device for device in av.enumerate_input_devices("dshow") if "video" in device.media_types]
    if number >= len(webcams):
        raise GaitError(f"cannot open camera {number}: there are {len(webcams)}, numbered from 0")
    return f"video={webcams[number].name}", "dshow", {}
