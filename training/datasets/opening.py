"""From a path to a `Dataset`."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.poses.units import ImageSize, check_fps, check_image_size
from training.datasets.cache import parse_once
from training.datasets.dataset import Dataset, Protocol
from training.datasets.labels import assign_roles
from training.datasets.layouts import casia_b, folders, gait3d, grew, oumvlp, packed
from training.datasets.recognise import recognise
from training.datasets.source import Options
from training.datasets.upright import require_upright
from training.datasets.walks import WalkSet

_SOURCES = {
    "casia-b": casia_b.source,
    "oumvlp": oumvlp.source,
    "gait3d": gait3d.source,
    "grew": grew.source,
    "folders": folders.source,
}
LAYOUTS = (*_SOURCES, "packed")


def open_dataset(
    path: str | os.PathLike[str],
    layout: str | None = None,
    fps: float | None = None,
    image_size: ImageSize | None = None,
    *,
    trust_cache: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Dataset:
    """Read a data set, through the cache. `progress` is told how many walks have been parsed so far.

    `trust_cache` uses an existing cache without looking for changes in the source's files.
    """
    if layout not in (None, *LAYOUTS):
        raise GaitError(f"no layout is called {layout!r}: choose from {', '.join(LAYOUTS)}")
    options = Options(None if fps is None else check_fps(fps), image_size and check_image_size(image_size))
    layout, root = recognise(Path(path), layout)
    if layout == "packed":
        protocol, parsed = packed.read(root, options)
    else:
        source = _SOURCES[layout](root, options)
        protocol, parsed = source.protocol, parse_once(source, options, trust_cache, progress)
    require_upright(root, parsed.walks)
    train, test = parsed.walks.select(~parsed.test), parsed.walks.select(parsed.test)
    if layout in ("folders", "packed") and len(np.unique((test if len(test) else train).view)) < 2:
        protocol = replace(protocol, cross_view=False)
    train, test = _with_roles(train, protocol), _with_roles(test, protocol)
    return Dataset(root, layout, protocol, train, test, parsed.skipped, parsed.notes)


def _with_roles(walks: WalkSet, protocol: Protocol) -> WalkSet:
    if protocol.fixed_roles or not len(walks):
        return walks
    # The passes in one file share its name, and its role: a match within a recording would flatter the model.
    starts = np.r_[True, walks.name[1:] != walks.name[:-1]]
    in_gallery, is_probe = assign_roles(walks.subject[starts], walks.view[starts])
    recording = starts.cumsum() - 1
    return replace(walks, in_gallery=in_gallery[recording], is_probe=is_probe[recording])
