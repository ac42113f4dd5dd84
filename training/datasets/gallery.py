"""A gallery's enrolled walks as a data set. People are numbered, so that no name reaches a run's files."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.gallery import Gallery
from gait_sdk.urls import hide_passwords
from training.datasets.dataset import Dataset, Protocol
from training.datasets.walks import WalkSet

PROTOCOL = Protocol("Gallery", cross_view=False, fixed_split=False)
_SQLITE = b"SQLite format 3\0"


def is_gallery(location: str) -> bool:
    """Whether this is a SQLite file, or is meant for a server."""
    with suppress(OSError), Path(location).open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE
    return "://" in location


def open_gallery(location: str) -> Dataset:
    """Nothing is cached. Each person's walks are in the order of enrolment, and a `condition` is one recording."""
    with Gallery(location) as gallery:
        people = [gallery.walks(name) for name in gallery.names()]
    walks, source = [walk for own in people for walk in own], Path(hide_passwords(location))
    if not walks:
        raise InputError(f"no one is enrolled in {source}")
    subjects = [f"person {own[0].id}" for own in people for _ in own]
    recordings = np.unique([walk.source or "" for walk in walks], return_inverse=True)[1]
    every = WalkSet.of([walk.sequence for walk in walks], subjects, [walk.camera or "" for walk in walks], recordings)
    return Dataset(source, "gallery", PROTOCOL, every, every.select(np.zeros(0, int)))
