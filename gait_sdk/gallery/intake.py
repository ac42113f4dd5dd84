"""From what a caller passes to walks that a gallery may keep or ask about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gait_sdk.errors import GaitError, InputError
from gait_sdk.gallery.labels import check_camera, check_label
from gait_sdk.gallery.walker import choose_passes, overlapping
from gait_sdk.inference.embedding import WalkError
from gait_sdk.matching.evidence import Evidence, observe
from gait_sdk.matching.quality import Quality, assess
from gait_sdk.matching.walks import Walks, per_walk
from gait_sdk.poses.arrays import as_batch
from gait_sdk.poses.sequence import PoseSequence, as_sequence
from gait_sdk.poses.units import ImageSize
from gait_sdk.sdk import GaitSDK

MOST_AT_ONCE = 1000  # walks of one person


class Walk(NamedTuple):
    """A walk to enrol."""

    name: str
    sequence: PoseSequence
    camera: str | None = None


class UnusableWalk(InputError):
    """The quality gate refused a walk. `reason` starts with "too short", "not walking" or "legs hidden"."""

    def __init__(self, reason: str, context: str = "") -> None:
        super().__init__(reason, context)
        self.reason, self._context = reason, context

    def __str__(self) -> str:
        return self._context + self.reason


def as_sequences(poses: Any, fps: float | None, image_size: ImageSize | None) -> list[PoseSequence]:
    """One walk or a batch of them. Bare arrays need `fps`, since a wrong rate would give a wrong name."""
    batch = as_batch(poses)
    if batch is None:
        return [as_sequence(poses, fps, image_size)]
    sequences = []
    for index, walk in enumerate(batch):
        try:
            sequences.append(as_sequence(walk, fps, image_size))
        except GaitError as error:
            raise WalkError(index, str(error)) from None
    return sequences


def one_persons_walks(poses: Any, fps: float | None, image_size: ImageSize | None) -> list[PoseSequence]:
    """Refuses tracks that are in view at once, as the whole result of `read_poses` may be."""
    sequences = as_sequences(poses, fps, image_size)
    if not sequences:
        raise InputError("there are no walks")
    if any(overlapping(tracks) for tracks in _recordings(sequences)):
        raise InputError("these are several tracks of one recording, in view at once: give one person's")
    return sequences


def passes_to_enrol(sdk: GaitSDK, poses: Any, fps: float | None, image_size: ImageSize | None) -> list[PoseSequence]:
    """One person's walks. Of a recording's several tracks, these are the passes that `gait enroll` would take."""
    sequences = one_persons_walks(poses, fps, image_size)
    for tracks in _recordings(sequences):
        passed_over = set(tracks).difference(choose_passes(tracks, sdk=sdk))
        sequences = [sequence for sequence in sequences if sequence not in passed_over]
    return sequences


def _recordings(sequences: Sequence[PoseSequence]) -> list[list[PoseSequence]]:
    """The tracks of each recording that has several."""
    by_source = defaultdict[str | None, dict[object, PoseSequence]](dict)
    for sequence in sequences:
        if sequence.track_id is not None:
            by_source[sequence.source][sequence.track_id] = sequence
    return [list(tracks.values()) for tracks in by_source.values() if len(tracks) > 1]


def admit(sdk: GaitSDK, walks: Iterable[Walk]) -> list[tuple[Walk, Evidence]]:
    """The walks as they are to be kept, without standing before or after, or an error for the first that cannot be."""
    walks, admitted, qualities = list(walks), [], []
    for index, walk in enumerate(walks):
        if not (isinstance(walk, tuple) and len(walk) in (2, 3)):
            raise InputError(f"walk {index} must be a Walk(name, sequence, camera), not {type(walk).__name__}")
        name, sequence, camera = Walk(*walk)
        name, camera, quality = check_label(name), check_camera(camera), assess(as_sequence(sequence))
        if quality.walk is None:
            context = f"cannot enrol {name!r}{f' from walk {index}' if len(walks) > 1 else ''}: "
            raise UnusableWalk(str(quality.reason), context)
        admitted.append(Walk(name, quality.walk, camera))
        qualities.append(quality)
    return list(zip(admitted, observe(sdk, qualities, [walk.camera for walk in admitted]), strict=True))


def as_probe(sdk: GaitSDK, poses: Any, fps: float | None, camera: Any, image_size: ImageSize | None) -> Walks:
    """One person's walks, as poses or as `Evidence`. Those that the gate refuses are left out."""
    evidence = poses if isinstance(poses, list | tuple) and poses else [poses]
    if not all(isinstance(each, Evidence) for each in evidence):
        sequences = one_persons_walks(poses, fps, image_size)
        if len(sequences) > MOST_AT_ONCE:
            raise InputError(f"a gallery is asked about up to {MOST_AT_ONCE:,} walks at once, not {len(sequences):,}")
        each_its_own = isinstance(camera, Iterable) and not isinstance(camera, str | bytes)
        cameras = per_walk(camera, len(sequences), "camera") if each_its_own else [camera] * len(sequences)
        evidence = list(observe_usable(sdk, sequences, cameras).values())
    elif any(each.fingerprint != sdk.fingerprint for each in evidence):
        raise InputError("the walk was embedded by another model than the gallery's: give both the same GaitSDK")
    # A walk given twice is no more evidence than once.
    return Walks.of(list({each.measures.tobytes(): each for each in evidence}.values()))


def observe_usable(sdk: GaitSDK, sequences: Sequence[PoseSequence], cameras: Sequence[Any]) -> dict[int, Evidence]:
    """The evidence of the walks that pass the quality gate, by their places."""
    checked, usable = [check_camera(camera) for camera in cameras], usable_walks(sequences)
    return dict(zip(usable, observe(sdk, list(usable.values()), [checked[index] for index in usable]), strict=True))


def usable_walks(sequences: Sequence[PoseSequence]) -> dict[int, Quality]:
    """The walks that pass the quality gate, by their places."""
    qualities = [assess(sequence) for sequence in sequences]
    usable = {index: quality for index, quality in enumerate(qualities) if quality.usable}
    if not usable:
        raise UnusableWalk(str(qualities[0].reason) if qualities else "there are none", "no walk is usable: ")
    return usable
