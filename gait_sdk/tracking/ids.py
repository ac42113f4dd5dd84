"""Whether the estimator's ids follow people. Many are a constant, a place in a list, or a count of detections."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from gait_sdk.errors import GaitError

Ids = Sequence[Hashable | None]

_MAX_DOUBT = 3.5  # a real tracker may swap two people now and then, which counts 2
_FORGIVEN = 0.02  # for each detection whose id agrees with its track


def clean_ids(ids: object, count: int) -> list[Hashable | None]:
    """`count` whole numbers or strings, with None for the usual ways to say "no id": None, NaN, "" and −1."""
    values = ids.tolist() if hasattr(ids, "tolist") else ids
    if not isinstance(values, list | tuple) or len(values) != count:
        raise GaitError(f"track ids must be a list with one id for each of the {count} poses")
    try:
        cleaned = {value: _clean_id(value) for value in set(values)}
    except TypeError:
        return [_clean_id(value) for value in values]
    return list(map(cleaned.__getitem__, values))


def id_codes(ids: Ids, frames: np.ndarray) -> np.ndarray:
    """A number from 0 for each distinct id, and −1 where two detections of one frame share theirs."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys([None, *ids]))}
    codes = np.fromiter(map(numbers.__getitem__, ids), np.intp, len(ids))
    _, which, counts = np.unique(frames * len(numbers) + codes, return_inverse=True, return_counts=True)
    return np.where((counts[which] > 1) & (codes > 0), -1, codes)


def _clean_id(value: object) -> Hashable | None:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str):
        return value or None
    if not isinstance(value, int | float):
        raise GaitError(f"a track id must be a number or a string, not {type(value).__name__}")
    if not 0 <= value < float("inf"):
        return None
    return int(value) if value == int(value) else str(value)


class IdTrust:
    """Ids are believed until they contradict people's movement several times in a short while."""

    def __init__(self) -> None:
        self.trusted = True
        self._doubt = 0.0

    def unique(self, ids: Ids) -> Ids:
        """One frame's ids, without any that two people share."""
        if len(set(ids)) == len(ids):
            return ids
        counts = Counter(ids)
        if any(count > 1 for value, count in counts.items() if value is not None):
            self.contradict()
        return [value if counts[value] == 1 else None for value in ids]

    def confirm(self, detections: int = 1) -> None:
        if self._doubt > 0:
            self._doubt = max(self._doubt - _FORGIVEN * detections, 0)
        else:
            self.trusted = True

    def contradict(self) -> None:
        self._doubt = min(self._doubt + 1, 2 * _MAX_DOUBT)
        if self._doubt > _MAX_DOUBT:
            self.trusted = False
