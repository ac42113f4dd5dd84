"""From whatever the caller passed to NumPy arrays: one walk, or a batch of them."""

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

import numpy as np

from gait_sdk.errors import InputError

_DLPACK_GPU = (2, 13)  # kDLCUDA and kDLCUDAManaged


def on_gpu(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and not is_plain(value) and value.__dlpack_device__()[0] in _DLPACK_GPU


def is_plain(value: Any) -> bool:
    return type(value) is np.ndarray and value.dtype.kind in "fiu"


def as_numbers(value: Any) -> np.ndarray:
    """An array of real numbers, without a copy where `value` is one already. None and masked values become NaN."""
    if is_plain(value):
        return value
    if isinstance(value, str | bytes | PathLike):
        raise InputError("poses must be numbers, not text or a path: read a file with read_poses()")
    try:
        array = np.asarray(_to_host(value))
        if array.dtype == object and array.ndim and not any(isinstance(item, str) for item in array.flat):
            array = array.astype(np.float32)
    except (ValueError, TypeError, RuntimeError, BufferError, OverflowError) as error:
        raise InputError(f"poses must be numbers on the host, with the same joints in every frame: {error}") from error
    if array.dtype.kind not in "fiu":
        found = "text" if array.dtype.kind in "US" else array.dtype if array.ndim else type(value).__name__
        raise InputError(f"poses must be real numbers, not {found}")
    return np.where(value.mask, np.nan, array) if hasattr(value, "mask") and np.ma.isMaskedArray(value) else array


def _to_host(value: Any) -> Any:
    if hasattr(value, "detach"):  # PyTorch, whose older releases cannot copy through DLPack
        return value.detach().cpu()
    return np.from_dlpack(value, device="cpu") if on_gpu(value) else value


def as_float32(array: np.ndarray) -> np.ndarray:
    """Contiguous, and copied only if it must be. Values too large for float32 become infinite."""
    if array.dtype == np.float32:
        return np.ascontiguousarray(array)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.ascontiguousarray(array, np.float32)


def as_batch(poses: Any) -> Sequence[Any] | np.ndarray | None:
    """The walks in `poses`, or None if it is a single walk."""
    if is_plain(poses):
        return poses if poses.ndim == 4 else None
    if isinstance(poses, Iterator):
        return list(poses)
    if isinstance(poses, list | tuple) or (isinstance(poses, np.ndarray) and poses.dtype == object and poses.ndim):
        return poses if any(_depth(item) >= 3 for item in poses) else None
    return as_numbers(poses) if _depth(poses) == 4 else None


def _depth(value: Any) -> int:
    depth = 0
    while isinstance(value, list | tuple) and value and depth < 5:
        depth, value = depth + 1, value[0]
    return depth + getattr(getattr(value, "keypoints", value), "ndim", 0)
