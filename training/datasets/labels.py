"""Views and gallery roles, for sources that leave them to us."""

import re
from collections.abc import Iterable

import numpy as np


def degrees(view: str) -> float | None:
    return float(view) if re.fullmatch(r"-?[0-9]{1,3}(\.[0-9]+)?", view) else None


def view_label(view: str) -> str:
    """One spelling per view: "090" and "90.0" are "90"."""
    angle = degrees(view)
    return view if angle is None else f"{angle:g}"


def sorted_views(views: Iterable[str]) -> tuple[str, ...]:
    """Each view once: angles in order, then names."""
    return tuple(sorted(map(str, set(views)), key=lambda view: (degrees(view) is None, degrees(view) or 0, view)))


def assign_roles(subject: np.ndarray, view: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """(in_gallery, is_probe): the earlier half of a person's walks in each view is the gallery, the rest are probes.

    With several views, a lone walk plays both parts, which is safe because no view is matched against itself.
    """
    views, group = np.unique(np.zeros(len(subject)) if view is None else view, return_inverse=True)
    group = np.unique(subject, return_inverse=True)[1] * len(views) + group
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    place = np.argsort(np.argsort(group, kind="stable")) - (np.cumsum(sizes) - sizes)[group]
    in_gallery = place < (sizes[group] + 1) // 2
    return in_gallery, ~in_gallery | ((sizes[group] == 1) & (len(views) > 1))
