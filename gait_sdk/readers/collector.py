"""Gathering a text file's poses into arrays as they are parsed, and sorting them into videos."""

import unicodedata
from array import array
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.contents import MAX_POSES, Detections
from gait_sdk.readers.numbering import frames_from_times, group_rows, number_frames, split_restarts

NO_ID = -1
BLOCK = 2048  # poses that a reader holds as Python objects before it packs them


class Collector:
    """Takes one `label` call per pose, and the poses themselves in blocks, in the same order."""

    def __init__(self) -> None:
        self.blocks: list[np.ndarray] = []  # [n,17,3] by the time of `videos`
        self._frames: dict[str, int] = {}
        self._groups: dict[str, int] = {}
        self._people: dict[str, int] = {}
        self._rows = array("i")  # the codes of a pose's frame, group and person
        self._times = array("d")

    def __len__(self) -> int:
        return len(self._rows) // 3

    def label(self, frame: str, person: str = "", group: str = "", time: float | None = None) -> None:
        if len(self._rows) >= 3 * MAX_POSES:
            raise GaitError(f"too large: more than {MAX_POSES:,} poses. Split the recording")
        self._rows.extend(
            (
                self._frames.setdefault(frame, len(self._frames)),
                self._groups.setdefault(group, len(self._groups)),
                self._people.setdefault(person, len(self._people)),
            )
        )
        if time is not None:
            self._times.append(time)

    def videos(
        self, numbered: bool = True, seconds_per_tick: float | None = None, rates: dict[str, float] | None = None
    ) -> list[Detections]:
        """Without `numbered`, the times place the frames. `rates` by group, or times of a known unit, give the fps."""
        if not len(self):
            return []
        frame_code, group_code, person_code = np.asarray(self._rows).reshape(-1, 3).T
        prefixes, numbers = number_frames(list(self._frames))
        prefix_codes: dict[str, int] = {}
        prefix_code = np.array([prefix_codes.setdefault(prefix, len(prefix_codes)) for prefix in prefixes])[frame_code]
        groups, frames, times = list(self._groups), np.array(numbers)[frame_code], np.asarray(self._times)
        spellings: dict[str, int] = {}
        same_group = np.array([spellings.setdefault(_fold(group), code) for code, group in enumerate(groups)])
        ids, keypoints = self._ids()[person_code], self._joined_blocks()

        videos = []
        for rows in _recordings(prefix_code * len(groups) + same_group[group_code], frames if numbered else times):
            name = f"{groups[group_code[rows[0]]]} {prefixes[frame_code[rows[0]]]}".strip(" ./\\_-")
            video = Detections(
                frames[rows] if numbered else frames_from_times(times[rows]),
                keypoints if len(rows) == len(keypoints) else keypoints[rows],
                ids[rows] if (ids[rows] != NO_ID).any() else None,
                name,
                (rates or {}).get(groups[group_code[rows[0]]]),
            )
            seconds = np.ptp(times[rows]) * seconds_per_tick if seconds_per_tick else 0
            if video.fps is None and seconds and np.ptp(video.frames):
                video = replace(video, fps=round(float(np.ptp(video.frames) / seconds), 3), fps_is_measured=True)
            videos.append(video)
        return videos

    def _ids(self) -> np.ndarray:
        """The file's own ids where they are whole numbers, and otherwise their order of appearance."""
        try:
            numbers = [float(person or NO_ID) for person in self._people]
            if all(number.is_integer() and abs(number) < 2**53 for number in numbers):
                return np.maximum(np.array(numbers, np.int64), NO_ID)
        except ValueError:
            pass
        return np.array([code if person else NO_ID for person, code in self._people.items()], np.int64)

    def _joined_blocks(self) -> np.ndarray:
        # Each block is freed as it is copied, so the poses are never held twice.
        joined = np.empty((len(self), 17, 3), np.float32)
        end = len(joined)
        while self.blocks:
            block = self.blocks.pop()
            joined[end - len(block) : end] = block
            end -= len(block)
        return joined


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _recordings(codes: np.ndarray, clock: np.ndarray) -> Iterator[np.ndarray]:
    for rows in group_rows(codes):
        for part in split_restarts(clock[rows]):
            yield rows[part]
