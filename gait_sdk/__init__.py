"""Tell who is walking from 2D pose keypoints: file → track → windows → engine → embedding → gallery."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gait_sdk.errors import GaitError, InputError, StoreUnavailable, UnknownName
    from gait_sdk.gallery import Gallery
    from gait_sdk.matching.site.adapter import SiteAdapter
    from gait_sdk.poses.sequence import PoseSequence
    from gait_sdk.poses.writing import write_poses
    from gait_sdk.readers import read_poses
    from gait_sdk.sdk import GaitSDK
    from gait_sdk.stream import GaitStream

__all__ = [
    "GaitError",
    "GaitSDK",
    "GaitStream",
    "Gallery",
    "InputError",
    "PoseSequence",
    "SiteAdapter",
    "StoreUnavailable",
    "UnknownName",
    "read_poses",
    "write_poses",
]

# Imported on first use, so that `gait --help` does not wait for NumPy.
_HOMES = {
    "GaitError": "errors",
    "GaitSDK": "sdk",
    "GaitStream": "stream",
    "Gallery": "gallery",
    "InputError": "errors",
    "PoseSequence": "poses.sequence",
    "SiteAdapter": "matching.site.adapter",
    "StoreUnavailable": "errors",
    "UnknownName": "errors",
    "read_poses": "readers",
    "write_poses": "poses.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gait_sdk' has no attribute {name!r}")
    return getattr(import_module(f"gait_sdk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
