"""From what a caller passes to walks that a gallery may keep or ask about."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gait_sdk.errors import GaitError, InputError
from gait_sdk.gallery.labels import check_camera, check_label
from gait_sdk.inference.embedding import WalkError
from gait_sdk.matching.lookalikes import lookalike_distances, slow_crowding
from gait_sdk.matching.quality import assess
from gait_sdk.matching.walks import Probe
from gait_sdk.poses.arrays import as_batch
from gait_sdk.poses.sequence import PoseSequence, as_sequence
from gait_sdk.poses.units import ImageSize
from gait_sdk.sdk import GaitSDK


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
    """Refuses the whole result of `read_poses` where it has several tracks: those may be several people."""
    sequences = as_sequences(poses, fps, image_size)
    if not sequences:
        raise InputError("there are no walks to enrol")
    tracks = {(sequence.source, sequence.track_id) for sequence in sequences if sequence.track_id is not None}
    if len({source for source, _ in tracks}) < len(tracks):
        raise InputError("these are several tracks of one recording, perhaps of different people: enrol one at a time")
    return sequences


def pass_gate(sequence: PoseSequence, context: str = "") -> PoseSequence:
    """The part that shows walking."""
    quality = assess(sequence)
    if quality.walk is None:
        raise UnusableWalk(str(quality.reason), context)
    return quality.walk


def admit(walks: Iterable[Walk]) -> list[Walk]:
    """The walks as they are to be kept, without standing before or after, or an error for the first that cannot be."""
    walks, admitted = list(walks), []
    for index, walk in enumerate(walks):
        if not (isinstance(walk, tuple) and len(walk) in (2, 3)):
            raise InputError(f"walk {index} must be a Walk(name, sequence, camera), not {type(walk).__name__}")
        name, sequence, camera = Walk(*walk)
        name, camera = check_label(name), check_camera(camera)
        context = f"cannot enrol {name!r}{f' from walk {index}' if len(walks) > 1 else ''}: "
        admitted.append(Walk(name, pass_gate(as_sequence(sequence), context), camera))
    return admitted


def as_probe(sdk: GaitSDK, poses: Any, fps: float | None, camera: object, image_size: ImageSize | None) -> Probe:
    sequences, label = as_sequences(poses, fps, image_size), check_camera(camera)
    if len(sequences) != 1:
        raise InputError(f"a gallery is asked about one walk at a time, not {len(sequences)}")
    walk = pass_gate(sequences[0])
    return Probe(sdk.embed(walk), float(lookalike_distances(sdk, [walk])[0]) - slow_crowding(walk), label)


def usable_walks(sequences: Sequence[PoseSequence]) -> dict[int, PoseSequence]:
    """The walks that pass the quality gate, by their places."""
    qualities = [assess(sequence) for sequence in sequences]
    usable = {index: quality.walk for index, quality in enumerate(qualities) if quality.walk is not None}
    if not usable:
        raise UnusableWalk(str(qualities[0].reason) if qualities else "there are none", "no walk is usable: ")
    return usable
