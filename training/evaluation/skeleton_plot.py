"""Real skeletons above generated ones, view by view."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from gait_sdk.cli.shell import printable
from gait_sdk.poses.skeletons import BONES
from training.evaluation.generation import Example, body_size

_SPACING = 0.85  # body sizes
_ROW = 1.75


def skeletons(example: Example) -> Figure:
    columns = len(example.views) + 1
    figure = Figure((max(7, 1.05 * columns + 1), 5), layout="constrained")
    axes = figure.subplots()
    size = float(body_size(example.source))
    _draw(axes, example.source / size, 0, 0.5, "black")
    for column, (real, generated) in enumerate(zip(example.real, example.generated, strict=True), 1):
        if real is not None:
            _draw(axes, real / (size if example.aligned else body_size(real)), column, 0, "tab:blue")
        _draw(axes, generated / size, column, 1, "tab:orange")
    source = f"Source\n{printable(example.source_view)[:12]}"
    axes.set_xticks(_SPACING * np.arange(columns), [source, *(f"{view:g}" for view in example.views)])
    axes.set_yticks([0, _ROW], ["Real", "Generated"])
    real_ones = (
        "the same moment from that view" if example.aligned else "another walk of the person, if the set has one"
    )
    axes.set(xlim=(-0.6, _SPACING * (columns - 1) + 0.6), ylim=(_ROW + 0.85, -0.85), aspect="equal", xlabel="View")
    axes.set_title(f"Generated views. Real: {real_ones}")
    return figure


def _draw(axes: Axes, pose: np.ndarray, column: int, row: float, colour: str) -> None:
    placed = pose + np.array([_SPACING * column, _ROW * row])
    axes.add_collection(LineCollection(list(placed[np.array(BONES)]), colors=colour, linewidths=1.6))
