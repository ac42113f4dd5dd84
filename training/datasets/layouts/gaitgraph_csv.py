"""GaitGraph's table of many walks: a row per frame, named as in `./001-bg-01-000/000001.jpg`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.readers.csv_header import CONFIDENCE, X, Y, Z
from gait_sdk.readers.csv_table import Row, Table
from gait_sdk.readers.text import open_text
from training.datasets.layouts.frames import Damage

_CASIA_WALK = re.compile(rb"[0-9]{3}-(nm|bg|cl)-[0-9]{2}-[0-9]{3}[/\\]", re.IGNORECASE)
_PICTURE = re.compile(r"(?:^|[/\\])([^/\\]+)[/\\]+([0-9]{1,18})\.\w+$")
_MALFORMED_SHARE = 0.05  # with more than this, the fault is in how the file was saved


def looks_like_gaitgraph(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return file.suffix.lower() in (".csv", ".tsv", ".txt") and bool(_CASIA_WALK.search(stream.read(1 << 16)))
    except OSError:
        return False


def read_gaitgraph_csv(file: Path, damage: Damage) -> Iterator[tuple[str, list[int], np.ndarray]]:
    """Each walk's name, frame numbers and poses [frames,17,3]. Rows may come in any order."""
    damage.folder = file.parent
    try:
        with open_text(file) as stream:
            table = Table(stream)
            walks, bad_lines = _read_rows(table)
    except GaitError as error:
        raise GaitError(f"{file}: {error}") from error
    for line in sorted(bad_lines + table.malformed):
        damage.add(f"{file.name}, line {line}")
    for name in sorted(walks):
        frames = walks.pop(name)
        yield name, list(frames), np.frombuffer(b"".join(frames.values()), np.float32).reshape(-1, 17, 3)


def _read_rows(table: Table) -> tuple[dict[str, dict[int, bytes]], list[int]]:
    header = table.header
    columns = next(iter(header.poses.values()))
    if header.frame is None or columns.shape != (17, 4) or (columns[:, X] < 0).any():
        raise GaitError("CASIA-B's table needs an image_name column, and x and y for each of the 17 COCO joints")
    # Some of GaitGraph's files call the confidence z.
    wanted = np.stack([columns[:, X], columns[:, Y], columns[:, CONFIDENCE if columns[0, CONFIDENCE] >= 0 else Z]], 1)
    walks: dict[str, dict[int, bytes]] = defaultdict(dict)
    faults: dict[int, str] = {}
    rows = 0
    for block in table.blocks():
        block = [(line, row) for line, row in block if any(row)]
        poses = np.ones((len(block), 17, 3), np.float32)
        with np.errstate(over="ignore"):
            poses[:, wanted >= 0] = _numbers(table, block, wanted[wanted >= 0].tolist(), faults)
        for (line, row), pose in zip(block, poses, strict=True):
            found = _PICTURE.search(row[header.frame].strip()[-500:])
            if not found:
                faults[line] = f"line {line} is not named as in ./001-bg-01-000/000001.jpg"
            elif line not in faults:
                packed = pose.tobytes()
                if walks[found[1].lower()].setdefault(int(found[2]), packed) != packed:
                    faults[line] = f"line {line} gives an earlier row's frame another pose"
        rows += len(block)
        if len(faults) > max(1, _MALFORMED_SHARE * rows):
            raise GaitError(f"{faults[min(faults)]}, and {len(faults) - 1:,} more rows cannot be read")
    return walks, list(faults)


def _numbers(table: Table, block: list[Row], columns: list[int], faults: dict[int, str]) -> np.ndarray:
    """A bad cell costs its own row, not its block."""
    try:
        return table.numbers(block, columns)
    except GaitError as error:
        if len(block) > 1:
            return np.concatenate([_numbers(table, [row], columns, faults) for row in block])
        faults[block[0][0]] = str(error)
        return np.zeros((1, len(columns)))
