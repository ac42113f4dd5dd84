"""Finding a walk's camera among those that something was learned about."""

from collections.abc import Iterable

import numpy as np

from gait_sdk.matching.walks import Camera


class CameraIndex:
    """Another estimator makes another camera. Where either side does not name its estimator, the name decides."""

    def __init__(self, cameras: Iterable[Camera]) -> None:
        self._exact = {camera: number for number, camera in enumerate(dict.fromkeys(cameras))}
        self._named = {name: number for (name, _), number in reversed(self._exact.items())}

    def __len__(self) -> int:
        return len(self._exact)

    def find(self, cameras: Iterable[Camera]) -> np.ndarray:
        """Each one's number, or −1."""
        return np.array([self._find(*camera) for camera in cameras], np.intp)

    def _find(self, name: str | None, estimator: str | None) -> int:
        otherwise = self._named.get(name, -1) if estimator is None else self._exact.get((name, None), -1)
        return self._exact.get((name, estimator), otherwise)
