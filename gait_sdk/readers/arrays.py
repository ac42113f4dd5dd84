"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

import tokenize
import zipfile
import zlib
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.contents import FORMAT_NAME, MAX_ARRAY_BYTES, MAX_FRAME_NUMBER, MAX_POSES, Contents, Detections
from gait_sdk.readers.joints import is_known_count, pick_joints, wrong_joints
from gait_sdk.readers.saved import check_version, read_array_tracks
from gait_sdk.readers.text import check_size, some

_POSE_NAMES = ("keypoints", "poses", "kpts")
_SCORE_NAMES = ("keypoint_scores", "scores", "confidence")
_OTHER_NAMES = ("format", "version", "length", "fps", "track_id", "start_frame", "frames")
_DAMAGED = (
    ValueError,
    EOFError,
    MemoryError,  # a header that claims terabytes
    OverflowError,
    RuntimeError,  # zipfile's word for encrypted, or compressed in an unknown way
    SyntaxError,
    TypeError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


def read_arrays(path: Path) -> Contents:
    arrays = _load(path)
    ours = str(arrays.get("format")) == FORMAT_NAME
    if ours:
        check_version(arrays.get("version", np.array(None)).tolist())
    poses = _as_joints(arrays["keypoints"])
    if "scores" in arrays:
        if arrays["scores"].shape != poses.shape[:-1] or arrays["scores"].dtype.kind not in "fiub":
            raise GaitError("the scores do not give one number for each keypoint")
        poses = np.concatenate([poses[..., :2], arrays["scores"][..., None]], axis=-1)
    keypoints = pick_joints(poses)
    if "length" in arrays and keypoints.ndim == 3:
        videos = read_array_tracks(arrays, keypoints)
    else:
        videos = _videos(keypoints, _fps(arrays), arrays.get("frames"))
    return Contents(f"{FORMAT_NAME} NPZ" if ours else "NumPy array", videos, poses.shape[-2])


def _load(path: Path) -> dict[str, np.ndarray]:
    check_size(path.stat().st_size, MAX_ARRAY_BYTES)
    with path.open("rb") as stream:
        if not stream.read(6).startswith((b"\x93NUMPY", b"PK")):
            raise GaitError("not a NumPy file: it does not start as .npy and .npz files do")
        stream.seek(0)
        try:
            loaded = np.load(stream, allow_pickle=False)
            return {"keypoints": loaded} if isinstance(loaded, np.ndarray) else _unpack(loaded)
        except _DAMAGED as error:
            if "allow_pickle" in str(error):
                raise GaitError(
                    "holds pickled objects, which can run code and are never loaded. Save numbers"
                ) from error
            raise GaitError(f"the NumPy file is damaged or cut off ({str(error)[:100]})") from error


def _unpack(archive: np.lib.npyio.NpzFile) -> dict[str, np.ndarray]:
    members = archive.zip.infolist() if archive.zip else []
    check_size(sum(member.file_size for member in members), MAX_ARRAY_BYTES)
    names = {name: name for name in _OTHER_NAMES if name in archive.files}
    names.update(("scores", name) for name in _SCORE_NAMES if name in archive.files)
    candidates = [name for name in _POSE_NAMES if name in archive.files]
    candidates = candidates[:1] or [name for name in archive.files if name not in names.values()]
    if len(candidates) != 1:
        raise GaitError(f'no array is named "keypoints": found {some(archive.files) or "none"}')
    return {key: np.asarray(archive[name]) for key, name in (names | {"keypoints": candidates[0]}).items()}


def _as_joints(values: np.ndarray) -> np.ndarray:
    """[T,J,C] or [·,·,J,C], from those, from one pose [J,C] or from flat rows [T,J·C]."""
    if values.dtype.kind not in "fiu":
        raise GaitError(f"the array holds {values.dtype.name}, and numbers are needed")
    if not values.size:
        raise GaitError("the array is empty")
    if values.ndim == 2:
        width = values.shape[1]
        flat = next((c for c in (3, 2, 4) if width % c == 0 and is_known_count(width // c)), None)
        values = values.reshape(len(values), -1, flat) if flat else values[None]
    if values.ndim not in (3, 4) or not 2 <= values.shape[-1] <= 4:
        raise GaitError(f"the array's shape is {list(values.shape)}, and [frames, joints, 2 or 3] is needed")
    if not is_known_count(values.shape[-2]):
        raise wrong_joints(f"{values.shape[-2]} unnamed joints")
    if values[..., 0, 0].size > MAX_POSES:
        raise GaitError(f"too large: more than {MAX_POSES:,} poses. Split the recording")
    return values


def _fps(arrays: dict[str, np.ndarray]) -> float | None:
    if "fps" not in arrays:
        return None
    if arrays["fps"].size != 1 or arrays["fps"].dtype.kind not in "fiu":
        raise GaitError('"fps" must be one number')
    return float(arrays["fps"].item())


def _videos(keypoints: np.ndarray, fps: float | None, frames: np.ndarray | None) -> list[Detections]:
    if keypoints.ndim == 3 and frames is not None and frames.ndim == 1:
        return [Detections(_frame_numbers(frames, len(keypoints)), keypoints, fps=fps)]
    if keypoints.ndim == 3:
        return [Detections.of_track(keypoints, fps)]
    if not _time_comes_first(keypoints):
        return [Detections.of_track(walk, fps) for walk in keypoints]
    count, people = keypoints.shape[:2]
    return [Detections(np.arange(count).repeat(people), keypoints.reshape(-1, 17, 3), fps=fps)]


def _frame_numbers(frames: np.ndarray, poses: int) -> np.ndarray:
    in_range = frames.dtype.kind in "fiu" and (np.abs(frames) <= MAX_FRAME_NUMBER).all()
    if len(frames) != poses or not in_range or (frames % 1).any():
        raise GaitError(f'"frames" must give a whole frame number for each of the {poses:,} poses')
    return frames.astype(np.int64)


def _time_comes_first(keypoints: np.ndarray) -> bool:
    """[frames, people] or [walks, frames]? A pose changes less from frame to frame than from person to person."""
    if 1 in keypoints.shape[:2]:
        return keypoints.shape[1] == 1
    corner = keypoints[:256, :256, :, :2].astype(np.float64)
    return bool(0 < np.abs(np.diff(corner, axis=0)).mean() < np.abs(np.diff(corner, axis=1)).mean())
