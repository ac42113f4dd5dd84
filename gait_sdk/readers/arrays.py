"""NumPy's .npy and .npz files, as arrays by name. Nothing is ever unpickled."""

from typing import IO, Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.readers.contents import MAX_ARRAY_BYTES
from gait_sdk.readers.names import CONFIDENCE, roles_of, value_of
from gait_sdk.readers.nesting import MAX_POINT, pose_start
from gait_sdk.readers.text import check_size, quote, some

_PICKLED = (
    "holds pickled objects, which can run code and are never loaded. To convert a file that you trust, open it with "
    "numpy.load(file, allow_pickle=True), take out the [frames, joints, 2 or 3] array, and write that with numpy.save"
)


def load_arrays(stream: IO[bytes]) -> dict[str, Any]:
    """Single values come as Python's own. An archive's pickles are passed over if it also holds poses."""
    if not stream.read(6).startswith((b"\x93NUMPY", b"PK")):
        raise InputError("not a NumPy file: it does not start as .npy and .npz files do")
    stream.seek(0)
    loaded = _unless_pickled(np.load, stream)
    if is_archive := hasattr(loaded, "zip"):
        check_size(sum(member.file_size for member in loaded.zip.infolist()), MAX_ARRAY_BYTES)
    found = {n: _unless_pickled(loaded.__getitem__, n) for n in loaded} if is_archive else {"keypoints": loaded}
    arrays = {name: _values_last(array) for name, array in found.items() if isinstance(array, np.ndarray)}
    poses = [a for a in arrays.values() if a.dtype.kind in "fiu" and a.size and pose_start(a.shape) is not None]
    if any(array is None for array in found.values()) and not any(array.ndim > 1 for array in poses):
        raise InputError(_PICKLED)
    if not poses:
        shapes = some((f"{name}: {array.dtype.name}, shape {list(array.shape)}" for name, array in arrays.items()), 6)
        raise InputError(f"empty of poses: numbers are needed, as [frames, joints, 2 or 3]. Found {shapes or 'none'}")
    if named := [array for array in poses if array is arrays.get("keypoints")]:  # others may be pictures or features
        arrays = {n: a for n, a in arrays.items() if n == "keypoints" or a.ndim < 3 or value_of(n).axis}
    shape = max(named or poses, key=np.size).shape
    for name, array in arrays.items():  # these must not be passed over in silence
        if "frame" in roles_of(name) and array.ndim == 1 and array.size not in (1, *shape[:2]):
            raise InputError(f"{quote(name)} must give a whole frame number for each of the {shape[0]:,} poses")
        if value_of(name).axis == CONFIDENCE and array.ndim == len(shape) - 1 > 1 and array.shape != shape[:-1]:
            raise InputError(f"{quote(name)} does not give one number for each keypoint")
    return {n: array.item() if array.size == 1 else array for n, array in arrays.items() if array.dtype.kind in "fiuU"}


def _values_last(array: np.ndarray) -> np.ndarray:
    """ST-GCN keeps a walk as [values, frames, joints, 1]."""
    shape = array.squeeze().shape
    is_transposed = len(shape) == 3 and shape[0] in (2, 3) and shape[1] > MAX_POINT and shape[2] in (17, 18, 25, 33)
    return np.moveaxis(array.squeeze(), 0, -1) if is_transposed else array


def _unless_pickled(load: Any, source: Any) -> Any:
    try:
        return load(source)
    except Exception as error:  # NumPy, zipfile and zlib have a dozen kinds between them
        if "allow_pickle" not in str(error):
            raise InputError("the NumPy file is damaged or cut off") from error
