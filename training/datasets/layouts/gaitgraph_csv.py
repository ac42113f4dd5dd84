"""GaitGraph's table of many walks: a row per frame, named as in `./001-bg-01-000/000001.jpg`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.skeletons import COCO_JOINTS
from gait_sdk.readers.mapper import find_labels
from gait_sdk.readers.names import CONFIDENCE, X, Y, Z, value_of
from gait_sdk.readers.rows import Rows
from gait_sdk.readers.tables import Table
from gait_sdk.readers.text import open_file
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
        with open_file(file, text=True) as stream:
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
    names = {value_of(name)[2:]: name for name in table.names}
    # Some of GaitGraph's files call the confidence z.
    third = CONFIDENCE if ("nose", CONFIDENCE) in names else Z
    wanted = [names.get((joint, axis)) for joint in COCO_JOINTS for axis in (X, Y, third)]
    labels = find_labels(Rows({name: [""] for name in table.names}))
    picture = labels.get("picture") or labels.get("frame")
    if picture is None or None in wanted[0::3] + wanted[1::3]:
        raise GaitError("CASIA-B's table needs an image_name column, and x and y for each of the 17 COCO joints")
    walks: dict[str, dict[int, bytes]] = defaultdict(dict)
    faults: dict[int, str] = {}
    rows = 0
    for block in table:
        with np.errstate(over="ignore"):
            poses = np.array([_numbers(block, name, faults) for name in wanted], np.float32).T
        for line, name, pose in zip(block.lines, block.get(picture, ()), poses, strict=False):
            if not name and np.isnan(pose[0]):
                continue
            found = _PICTURE.search(name.strip()[-500:])
            if not found:
                faults[line] = f"line {line} is not named as in ./001-bg-01-000/000001.jpg"
            elif line not in faults:
                packed = pose.tobytes()
                if walks[found[1].lower()].setdefault(int(found[2]), packed) != packed:
                    faults[line] = f"line {line} gives an earlier row's frame another pose"
        rows += len(block.lines)
        if len(faults) > max(1, _MALFORMED_SHARE * rows):
            raise GaitError(f"{faults[min(faults)]}, and {len(faults) - 1:,} more rows cannot be read")
    return walks, list(faults)


def _numbers(block: Rows, name: str | None, faults: dict[int, str]) -> np.ndarray:
    """A bad cell costs its own row, not its block."""
    if name is None or name not in block:
        return np.full(len(block.lines), np.nan if name else 1)
    try:
        return block.numbers(name)
    except GaitError as error:
        if len(block.lines) == 1:
            faults.setdefault(block.lines[0], str(error))
            return np.zeros(1)
    cells = zip(block.lines, block[name], strict=True)
    return np.concatenate([_numbers(Rows({name: [c]}, [line], block.decimal_mark), name, faults) for line, c in cells])
