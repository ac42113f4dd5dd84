"""Which walks a run was trained on, so that it is not scored on them.

Walks are known by a digest of their keypoints: names such as "001" recur in unrelated sets, and copies get renamed.
"""

import hashlib
import os
import zipfile
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.files import private_path
from training.datasets.walks import WalkSet

FORMAT_VERSION = 1
FILE_NAME = "trained-on.npz"


def digests(walks: WalkSet) -> np.ndarray:
    hashes = (hashlib.sha256(walks.frames(index).tobytes()).digest()[:8] for index in range(len(walks)))
    return np.frombuffer(b"".join(hashes), "<u8")


def record_training_walks(run: str | os.PathLike[str], *sets: WalkSet) -> None:
    """Adds to what the run folder has recorded already."""
    record = Path(run, FILE_NAME)
    known = np.unique(np.concatenate([_recorded(record), *map(digests, sets)]))
    with private_path(record) as partial:
        np.savez(partial, version=FORMAT_VERSION, digests=known)


def people_trained_on(model: str | os.PathLike[str], walks: WalkSet) -> np.ndarray:
    """Those of the people whom a run folder, or the one that holds this model file, records as training people."""
    known = _recorded(Path(model if Path(model).is_dir() else Path(model).parent, FILE_NAME))
    return np.unique(walks.subject[np.isin(digests(walks), known)]) if len(known) else walks.subject[:0]


def _recorded(record: Path) -> np.ndarray:
    if not record.exists():
        return np.zeros(0, "<u8")
    try:
        with np.load(record, allow_pickle=False) as file:
            if int(file["version"]) > FORMAT_VERSION:
                raise GaitError(f"{record} was written by a newer release: upgrade to read it")
            return file["digests"].astype("<u8")
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise GaitError(f"{record} is damaged: {error}") from error
