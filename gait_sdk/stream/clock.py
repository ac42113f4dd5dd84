"""A stream's time, which survives a wrong timestamp and a clock that is set back."""

import math

from gait_sdk.stream.frames import FrameError

LEAP = 0.5  # seconds: frames that are less late than this have only been overtaken, and time soon catches up


class Clock:
    def __init__(self) -> None:
        self.time = -math.inf
        self._refused = math.inf  # the last frame's time, if it lay in the past

    def advance(self, time: float) -> bool:
        """Move on to `time`, or refuse it. True if time starts anew, as it does when two frames agree on the past."""
        anew = self._refused < time <= self._refused + LEAP and time < self.time - LEAP
        if time == self.time:
            raise FrameError(f"the timestamp {time} came twice: pass everyone in a frame together")
        if time < self.time and not anew:
            self._refused = time
            raise FrameError(f"timestamps went backwards: {time} came after {self.time}")
        self.time, self._refused = time, math.inf
        return anew
