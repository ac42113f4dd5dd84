"""The files that `gait embed` writes: a record for each track, as JSON lines or as the columns of a .npz."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.files import private_path
from gait_sdk.matching.quality import assess
from gait_sdk.poses.sequence import PoseSequence

VERSION = 1


def make_record(track: PoseSequence, embedding: np.ndarray, fingerprint: str) -> dict[str, Any]:
    quality = assess(track)
    return {
        "version": VERSION,
        "source": track.source,
        "track_id": track.track_id,
        "start_frame": track.start_frame,
        "seconds": round(track.seconds, 3),
        "usable": bool(quality.usable),
        "reason": quality.reason,
        "fingerprint": fingerprint,
        "embedding": embedding,
    }


def json_line(record: dict[str, Any]) -> str:
    return json.dumps(record | {"embedding": record["embedding"].astype(float).round(8).tolist()})


def check_target(path: Path) -> None:
    """Refuse, before the work is done, a path that cannot be written or that holds something else."""
    if path.suffix.lower() not in _WRITERS or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: it needs a .npz or .jsonl name, in a folder that exists")
    if path.exists() and path.stat().st_size and not _holds_embeddings(path):
        raise InputError(f"cannot write {path}: it exists, and holds something other than embeddings")


def _holds_embeddings(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "embedding.npy" in archive.namelist()
    except zipfile.BadZipFile:
        with path.open("rb") as lines:
            return b'"embedding": [' in lines.readline(1 << 16)


def write_embeddings(path: Path, records: list[dict[str, Any]]) -> None:
    with private_path(path) as partial:
        _WRITERS[path.suffix.lower()](partial, records)


def _write_lines(path: Path, records: list[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json_line(record) + "\n" for record in records)


def _write_npz(path: Path, records: list[dict[str, Any]]) -> None:
    columns: dict[str, Any] = {name: [record[name] for record in records] for name in records[0]}
    for name in ("track_id", "reason"):  # as text, since None would need pickle
        columns[name] = ["" if value is None else str(value) for value in columns[name]]
    columns.update(version=VERSION, fingerprint=records[0]["fingerprint"])
    with path.open("wb") as out:
        np.savez(out, **columns)


_WRITERS = {".jsonl": _write_lines, ".npz": _write_npz}
